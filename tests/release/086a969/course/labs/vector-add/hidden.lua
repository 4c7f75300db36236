return { { n = 777, points = 2 } }
