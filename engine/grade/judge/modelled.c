#include "engine/grade/judge/modelled.h"

#include "engine/grade/judge/baseline.h"
#include "engine/grade/judge/speed.h"

void judge_modelled_speed(lua_State *lua, void *data)
{
    const Judging *judging = data;
    Trial *trial = judging->trial;
    const CheckSpec *spec = judging->spec;
    if (trial->modelling.seconds <= 0 && trial->session->spec->is_program)
        trial_fail(lua, "cpu-answer", "The program gave the GPU no work to time.");
    if (trial->modelling.seconds <= 0)
        script_error(lua, spec->name, "\"%s\" has nothing to time: run launched nothing",
                     spec->name);
    SpeedTimes times = {.figure = FIGURE_MODELLED,
                        .seconds = trial->modelling.seconds,
                        .bytes = baseline_bytes(lua, judging),
                        .baseline_name = baseline_name(lua, judging)};
    if (!spec->baseline_file)
        baseline_run(lua, judging, times.bytes);
    times.baseline_seconds =
        spec->baseline_file ? judging->baseline_seconds : trial->modelling.baseline_seconds;
    if (times.baseline_seconds <= 0)
        script_error(lua, spec->name, "\"%s\" has nothing to time: its baseline launched nothing",
                     spec->name);
    speed_conclude(lua, judging, &times);
}
