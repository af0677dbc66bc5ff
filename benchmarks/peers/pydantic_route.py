"""The bundled P-ATT graph behind the route that a FastAPI tutorial would lead to."""

import os

import numpy as np
import onnxruntime
from fastapi import FastAPI
from pydantic import BaseModel

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = onnxruntime.InferenceSession(os.environ["GRAPH"], options)
app = FastAPI()


class Currents(BaseModel):
    u: list[list[float]]
    v: list[list[float]]


@app.post("/predict")
async def predict(window: Currents) -> Currents:
    inputs = {name: np.array(getattr(window, name), np.float32)[:, None, None] for name in "uv"}
    u, v = session.run(["u_next", "v_next"], inputs)
    return Currents(u=u[:, 0, 0].tolist(), v=v[:, 0, 0].tolist())
