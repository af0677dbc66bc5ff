"""The formats that currents are written in."""

from oceanahead.write.formats import CSV, JSON, NETCDF, PNG, SAFETENSORS, Format

CURRENT_FORMATS = {
    "json": Format(JSON, ".json", "json:write_currents"),
    "safetensors": Format(SAFETENSORS, ".safetensors", "safetensors:write_currents"),
    "netcdf": Format(NETCDF, ".nc", "currents.netcdf:write"),
    "csv": Format(CSV, ".csv", "currents.csv:write"),
    "png": Format(PNG, ".png", "currents.png:write"),
}
