#!/usr/bin/env python3
"""Record times, traffic and stall reasons for a folder of programs. Needs a GPU, nvcc and ncu.

Usage, from the repository's root: record_timing.py FOLDER [REPEATS] > FOLDER/expected.json
Times are the median of REPEATS runs (3), with caches flushed and clocks free.
"""
import csv, json, pathlib, statistics, subprocess, sys, tempfile
from concurrent.futures import ThreadPoolExecutor

COUNTS = {
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "l1_load_hit_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum",
    "l1_wavefronts": "l1tex__data_pipe_lsu_wavefronts.sum",
    "l2_read_sectors": "lts__t_sectors_srcunit_tex_op_read.sum",
    "l2_write_sectors": "lts__t_sectors_srcunit_tex_op_write.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
    "machine_instructions": "smsp__inst_executed.sum",
    "registers": "launch__registers_per_thread",
}
STALLS = {reason: f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio" for reason in (
    "barrier branch_resolving dispatch_stall drain gmma imc_miss lg_throttle long_scoreboard math_pipe_throttle membar "
    "mio_throttle misc no_instruction not_selected selected short_scoreboard sleeping tex_throttle wait").split()}
TIME, CYCLES, BUSY = "gpu__time_duration.sum", "gpc__cycles_elapsed.max", "sm__cycles_active.max"


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout


def build(source):
    binary = f"{tempfile.mkdtemp()}/{source.stem}"
    run("nvcc", "-gencode", "arch=compute_90a,code=sm_90a", "-lineinfo", "-I", "tests/calibration/timing/given", "-I", ".",
        str(source), "-o", binary)
    return binary


def measure(binary, metrics):
    """What the program printed, and one dictionary for each launch."""
    log = binary + ".csv"
    printed = run("ncu", "-f", "--clock-control", "none", "--csv", "--print-units", "base", "--print-metric-instances", "none",
                  "--log-file", log, "--metrics", ",".join(metrics), binary)
    launches = {}
    for row in csv.DictReader(line for line in open(log) if line.startswith('"')):
        launch = launches.setdefault(row["ID"], {"kernel": row["Kernel Name"]})
        launch[row["Metric Name"]] = float(row["Metric Value"].replace(",", "").split()[0])
    return printed, list(launches.values())


def profile(binary, repeats):
    timings = [measure(binary, [TIME, CYCLES, BUSY])[1] for _ in range(repeats)]
    printed, counted = measure(binary, [*COUNTS.values(), *STALLS.values()])
    launches = []
    for index, raw in enumerate(counted):
        samples = lambda metric: [each[index][metric] for each in timings]
        total = sum(raw[metric] for metric in STALLS.values())
        shares = {reason: round(raw[metric] / total, 3) for reason, metric in STALLS.items()}
        launches.append({"kernel": raw["kernel"].split("(")[0], "seconds": round(statistics.median(samples(TIME)) * 1e-9, 9),
                         "spread": round(max(samples(TIME)) / min(samples(TIME)) - 1, 3),
                         "cycles": int(statistics.median(samples(CYCLES))), "sm_cycles": int(statistics.median(samples(BUSY))),
                         **{name: int(raw[metric]) for name, metric in COUNTS.items()},
                         "stalls": {reason: share for reason, share in shares.items() if share >= 0.01}})
    return printed, launches


sources = sorted(pathlib.Path(sys.argv[1]).glob("*.cu"))
repeats = int(sys.argv[2]) if len(sys.argv) > 2 else 3
entries = []
for source, binary in zip(sources, list(ThreadPoolExecutor(16).map(build, sources))):
    try:
        printed, launches = profile(binary, repeats)
    except subprocess.SubprocessError as error:
        print(f"{source} was left out: {error}\n{error.stdout}", file=sys.stderr)
        continue
    rows = ",\n  ".join(map(json.dumps, launches))
    entries.append(f'"{source.name}": {{"stdout": {json.dumps(printed)}, "launches": [\n  {rows}]}}')
print("{" + ",\n".join(entries) + "}")
