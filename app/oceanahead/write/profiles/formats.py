"""The formats that profiles are written in."""

from oceanahead.write.formats import CSV, JSON, NETCDF, PNG, SAFETENSORS, TEXT, Format

SSP_FORMATS = {
    "json": Format(JSON, ".json", "json:write_profiles"),
    "safetensors": Format(SAFETENSORS, ".safetensors", "safetensors:write_profiles"),
    "netcdf": Format(NETCDF, ".nc", "profiles.netcdf:write"),
    "csv": Format(CSV, ".csv", "profiles.csv:write"),
    "png": Format(PNG, ".png", "profiles.png:write"),
    "bellhop": Format(TEXT, ".env", "profiles.bellhop:write"),
    "asvp": Format(TEXT, ".asvp", "profiles.asvp:write"),
    "svp": Format(TEXT, ".svp", "profiles.svp:write"),
}
