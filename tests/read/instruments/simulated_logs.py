"""One simulated cast as each profiler would write it: at 12:30 on 5 March 2024, at 43.5° N 8.25° W."""

import sqlite3
from contextlib import closing

import gsw
import numpy as np

TIME, LAT, LON = np.datetime64("2024-03-05T12:30:00"), 43.5, -8.25
DOWN = np.arange(1.0, 41.0)
DOWN_AND_UP = np.append(DOWN, DOWN[-2::-1] + 0.3)


def water(depth, salinity=35.7):
    """Depth, pressure, temperature, salinity, conductivity and sound speed, by their letters."""
    depth = np.asarray(depth, float)
    pressure, temperature = gsw.p_from_z(-depth, LAT), 16 - 0.02 * depth
    speed = gsw.sound_speed_t_exact(gsw.SR_from_SP(salinity), temperature, pressure)
    conductivity = gsw.C_from_SP(salinity, temperature, pressure)
    return {"d": depth, "p": pressure, "t": temperature, "s": salinity + 0 * depth, "c": conductivity, "v": speed}


def rows(template, depth=DOWN_AND_UP, seconds=None, samples=None):
    """A line for each sample. Besides the letters of `water`, `n` counts and `at` is the time."""
    samples = samples or water(depth)
    seconds = range(len(samples["d"])) if seconds is None else seconds
    return "".join(
        template.format(
            n=n + 1,
            at=(TIME + int(second)).item(),
            si=samples["c"][n] / 10,
            air=samples["p"][n] + 10.1325,
            **{k: v[n] for k, v in samples.items()},
        )
        + "\n"
        for n, second in enumerate(seconds)
    )


def xbt(depth, temperature, position="Latitude      :  43 30.000N\nLongitude     :  8 15.000W\n"):
    lines = "".join(
        f"{d:.1f}\t{t:.2f}\t{1450 + 4 * t if t else 0:.2f}\n" for d, t in zip(depth, temperature, strict=True)
    )
    return (
        f"// This is a MK21 EXPORT DATA FILE  (EDF)\nDate of Launch:  03/05/2024\nTime of Launch:  12:30:00\n{position}"
        f"// Sound velocity derived with assumed salinity: 30.00 ppt\n"
        f"Depth (m) - Temperature (°C) - Sound Velocity (m/s)\n{lines}"
    )


def midas(body, tare="10.130"):
    return (
        f"Previous File Location :\t0\nTare Setting :\t{tare}\nTime Stamp :\t05/03/2024 12:30:00\n"
        f"Date / Time\tSOUND VELOCITY;M/SEC\tPRESSURE;DBAR\tTEMPERATURE;C\t\n{body}"
    )


def aml(body):
    return (
        "[Header]\nDate=2024-03-05\nTime=12:30:00\nLocationMode=Instrument\nLatitude=48.56\nLongitude=-123.41\n"
        "GPSLatitude=43.5\nGPSLongitude=-8.25\n[MeasurementMetadata]\nColumns=Date,Time,Cond,TempCT,SV,Pressure\n"
        f"Units=yyyy-mm-dd,hh:mm:ss.ss,mS/cm,C,m/s,dbar\n\n[MeasurementData]\n{body}"
    )


MIDAS_ROW = "{at:%d/%m/%Y %X}\t{v:.3f}\t{p:.3f}\t{t:.3f}\t"
AML_ROW = "{at:%F,%X}.00,{c:.3f},{t:.3f},{v:.3f},{p:.2f}"
_SEACAST = "[cast header]\n[Instrument]\nType=Base.X2\nDate=2024-03-05\nTime=12:30:00\nLatitude=43.5\nLongitude=-8.25\n"
_MVP_FIX = (
    "LAT ( ddmm.mmmmmmm,N):  4330.0000000,N\nLON (dddmm.mmmmmmm,E): 00815.0000000,W\n"
    "Time (hh|mm|ss.s): 12:30:00.0\nDate (dd/mm/yyyy): 05/03/2024\n"
)
_MVP = f"Ndecimate: 0\n{_MVP_FIX}SER1 Type: 6, AML_uSVPT\n<END_OF_HEADER>\n\n"
_DATAGRAM_END = "4330.00,N,00815.00,W,0.0,AML_uCTD*76\\\n"
_MINI = "Now: 05/03/2024 12:30:00\nBattery Level: 1.4V\n{}: S/N 1\nLatitude: 43.5\nTare: 10.1\nPressure units: {}\n"

WITH_POSITION = {
    "xsv.edf": "// MK21 EXPORT DATA FILE  (EDF)\nDate of Launch   :  03/05/2024\nTime of Launch   :  12:30:00\n"
    "Latitude         :  43 30.0N\nLongitude        :  8 15.0W\n// Data Fields\nField1  :  Time (sec)\n"
    "Field2  :  Depth (m)\nField3  :  Sound Velocity (m/s)\n// Data\n" + rows("{n}\t{d:.2f}\t{v:.2f}", DOWN),
    "log.aml": aml(rows(AML_ROW)),
    "slots.csv": _SEACAST
    + "[Slot 1]\nSensorName=SV-C-CT.Xchange CT.X SN 1\n[Slot 3]\nSensorName=P-T.Xchange P.X SN 2\n"
    "[data]\n\n" + rows("{at:%F,%X}.00,{c:.3f},{t:.3f},{p:07.2f},007.60"),
    "seacast.csv": _SEACAST + "[data]\nDate,Time,SV (m/s),Depth (m)\n" + rows("{at:%m/%d/%y,%X},{v:.2f},{d:.2f}"),
    "castaway.csv": "% Cast time (UTC),2024-03-05 12:30:00\n% Default latitude,32\n% Start latitude,\n"
    "% Start longitude,\n% End latitude,43.5\n% End longitude,-8.25\n% \n"
    "Pressure (Decibar),Temperature (Celsius),Salinity (Practical Salinity Scale)\n" + rows("{p:.3f},{t:.3f},{s:.3f}"),
    "cast.vel": "FTP NEW 3 43.500000 -8.250000 12:30 03/05/2024\n" + rows("{d:.1f} {v:.2f}", DOWN),
    "cast.s12": "$MVS12,00001,0040,123000,05,03,2024," + rows("{d:.2f},{v:.2f},0.000,0.0000,", DOWN) + _DATAGRAM_END,
    "cast.s52": "$MVS52,00001,0040,123000,05,03,2024," + rows("{p:.2f},,{t:.3f},{si:.4f},", DOWN) + _DATAGRAM_END,
    "cast.m1": _MVP
    + "   Press,   Depth,      SV\n    dbar,       m,     m/s\n\n"
    + "  90.000,  89.000, 1400.000\n" * 8
    + rows("{p:8.2f},{d:8.2f},{v:8.2f}"),
    "cast.raw": _MVP + rows("M {p:07.2f}  {v:.3f}  {t:06.3f} "),
    "cast.calc": "CALC,0001,05-03-2024,1,meters\nDEPTH (M) VELOCITY (M/S) TEMP (C)\n"
    + rows("{d:.1f} {v:.2f} {t:.2f}", DOWN)
    + "0 0 0\n"
    + _MVP_FIX,
    "uctd.asc": "*Lat 43.5\n*Lon -8.25\n*Cast 3 05 Mar 2024 12:30:00 4800\n*scan# C[S/m]  T[degC]  P[dbar]\n"
    + rows("{n}  {si:.5f} {t:.3f} {p:8.3f}"),
    "cast.tob": "SSDA Sea & Sun Technology's Standard Data Acquisition\nC:\\CTD.SPJ\nDienstag, 5. März 2024 12:30:00\n"
    "  Position :  Lat.:  043° 30.00' N      Lon.:  008° 15.00' W\nLines :  40\n;\n; Datasets  Press  Temp  SALIN\n"
    ";   [ dbar]  [ degC]  [  ppt]\n;\n" + rows("  {n}  {p:.2f}  {t:.3f}  {s:.2f}", DOWN),
    "swift.vp2": "[HEADER]\nDeviceSeries=SWIFT\nLatitude=43.5\nLongitude=-8.25\nDataStartTime=2024/03/05 12:30:00\n"
    "RowCount=40\n[DATA]\nDate/Time\tDepth\tSound Velocity\t\n\tm\tMs-1\n"
    + rows("{at:%Y/%m/%d %X}\t{d:.3f}\t{v:.3f}", DOWN),
}
WITHOUT_POSITION = {
    "FILE1.000": midas(rows(MIDAS_ROW)),
    "untared.000": midas(rows(MIDAS_ROW.replace("{p:", "{air:")), tare="0.000"),
    "mini.txt": _MINI.format("MiniSVP", "m") + rows("{d:06.3f}\t{t:.3f}\t{v:.3f}"),
    "rapid.txt": _MINI.format("RapidSV", "dBar") + rows("{p:06.3f}\t{v:.3f}"),
    "rbr_data.txt": "Time,Pressure,Sea pressure,Speed of sound\n" + rows("{at:%F %X}.000,{air:.4f},{p:.4f},{v:.3f}"),
    "cast.pro": "A title\n5/3/2024\n12:30:0\nA probe\nComments\n" + rows("{d:12.4f}{v:12.4f}  0.0000  0.0000", DOWN),
}
MINI_CTD = _MINI.format("MiniCTD", "dBar") + rows("{p:06.3f}\t{t:.3f}\t{c:.3f}")
TEXTS = WITH_POSITION | WITHOUT_POSITION


def rsk():
    samples = water(DOWN_AND_UP)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE channels (channelID, longName, units)")
        database.execute("CREATE TABLE data (tstamp, channel01, channel02, channel03)")
        channels = [
            (1, "Conductivity", "mS/cm"),
            (2, "Temperature", "°C"),
            (3, "Pressure", "dbar"),
            (4, "Sea pressure", "dbar"),
        ]
        database.executemany("INSERT INTO channels VALUES (?, ?, ?)", channels)
        stamps = (1000 * (TIME.astype(int) + np.arange(len(DOWN_AND_UP)))).tolist()
        values = zip(stamps, samples["c"], samples["t"], samples["p"] + 10.1325, strict=True)
        database.executemany("INSERT INTO data VALUES (?, ?, ?, ?)", values)
        database.commit()
        return database.serialize()
