#include "ui/dap/wire.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_HEADER = 1024, LONGEST_MESSAGE = 16 << 20 };

Wire wire_new(void)
{
    return (Wire){.unread = g_string_new(NULL), .requests = G_QUEUE_INIT};
}

void wire_clear(Wire *wire)
{
    g_string_free(wire->unread, TRUE);
    g_queue_clear_full(&wire->requests, (GDestroyNotify)json_delete);
}

/* False when no whole message is left. */
static bool take_message(Wire *wire)
{
    GString *unread = wire->unread;
    const char *gap = g_strstr_len(unread->str, LONGEST_HEADER, "\r\n\r\n");
    const char *field = gap ? strcasestr(unread->str, "Content-Length:") : NULL;
    uint64_t length = field && field < gap ? g_ascii_strtoull(strchr(field, ':') + 1, NULL, 10) : 0;
    wire->is_garbled = gap ? length == 0 || length > LONGEST_MESSAGE : unread->len > LONGEST_HEADER;
    size_t start = gap ? (size_t)(gap - unread->str) + strlen("\r\n\r\n") : 0;
    if (!gap || wire->is_garbled || unread->len < start + length)
        return false;
    json_t *message = json_loadb(unread->str + start, length, 0, NULL);
    g_string_erase(unread, 0, (gssize)(start + length));
    wire->is_garbled = !json_is_object(message);
    if (g_strcmp0(text_at(message, "type"), "request") == 0 && text_at(message, "command"))
        g_queue_push_tail(&wire->requests, message);
    else
        json_decref(message);
    return !wire->is_garbled;
}

void wire_receive(Wire *wire, bool waits)
{
    char bytes[1 << 16];
    if (wire->has_ended || poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, waits ? -1 : 0) <= 0)
        return;
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    g_string_append_len(wire->unread, bytes, MAX(count, 0));
    while (take_message(wire))
        continue;
    wire->has_ended = wire->is_garbled || count == 0 || (count < 0 && errno != EINTR);
}

static void send_message(Wire *wire, json_t *message, json_t *body)
{
    json_object_set_new(message, "seq", json_integer(++wire->sent));
    if (body)
        json_object_set_new(message, "body", body);
    g_autofree char *text = json_to_text(message, JSON_COMPACT);
    json_decref(message);
    printf("Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    (void)fflush(stdout);
}

void wire_respond(Wire *wire, const json_t *request, json_t *body, const char *refusal)
{
    json_t *response =
        json_pack("{ss sI ss sb}", "type", "response", "request_seq", number_at(request, "seq"),
                  "command", text_at(request, "command"), "success", !refusal);
    if (refusal)
        json_object_set_new(response, "message", json_text(refusal));
    send_message(wire, response, body);
}

void wire_announce(Wire *wire, const char *event, json_t *body)
{
    send_message(wire, json_pack("{ss ss}", "type", "event", "event", event), body);
}
