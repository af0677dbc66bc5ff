"""Any variables on a grid, in time: currents, wind, the seabed, temperature and salinity."""
