/* The Debug Adapter Protocol's messages on standard input and output: JSON after a Content-Length.
 */
#pragma once

#include "engine/base/json.h"

#include <stdbool.h>

typedef struct {
    GString *unread;
    GQueue requests; /* json_t */
    bool has_ended;  /* the input has, or is not this protocol */
    bool is_garbled;
    json_int_t sent;
} Wire;

Wire wire_new(void);
void wire_clear(Wire *wire);

/* Queues the requests that have come, after waiting for input if `waits`. A signal ends the wait.
 */
void wire_receive(Wire *wire, bool waits);

/* Each takes `body`, which may be NULL. With a `refusal` the response says that the request failed.
 */
void wire_respond(Wire *wire, const json_t *request, json_t *body, const char *refusal);
void wire_announce(Wire *wire, const char *event, json_t *body);

/* Members of an object, which may be NULL itself. Missing or of another type, they are NULL or 0.
 */
static inline const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline json_int_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
