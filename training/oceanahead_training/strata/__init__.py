"""How the bundled `strata` is made: simulated and real windows, the fit and the recipe."""
