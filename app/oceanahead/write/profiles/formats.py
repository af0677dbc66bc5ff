"""The formats that profiles and sections are written in."""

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
    "hypack": Format(TEXT, ".vel", "profiles.hypack:write"),
    "sonardyne": Format(TEXT, ".pro", "profiles.sonardyne:write"),
}
SECTION_FORMATS = {
    "json": Format(JSON, ".json", "profiles.section:write_json", "section.json"),
    "netcdf": Format(NETCDF, ".nc", "profiles.netcdf:write_section", "section.nc"),
    "csv": Format(CSV, ".csv", "profiles.section:write_csv", "section.csv"),
    "png": Format(PNG, ".png", "profiles.section_png:write", "section.png"),
    "bellhop": Format("application/zip", ".zip", "profiles.bellhop:write_section", "section.zip"),
}
