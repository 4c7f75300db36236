return { title = "Released labs", parts = { { title = "All", chapters = { { id = "cpu-vs-gpu", labs = {
    "vector-add",
    "occupancy",
    "stencil",
    "tma-tile",
    "int8-matmul",
    "first-host-program",
    "peer-copy",
} } } } } }
