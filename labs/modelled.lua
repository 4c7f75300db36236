--- Has the model judge a speed check where there is no GPU, and gives the check its weight. It is
--- for the checks that `products` and `sums` make, which do not ask for that themselves.
return function(check, points)
    check.modelled, check.points = true, points
    return check
end
