"""Sends MLServer gRPC requests: one line on standard input, a count, for each burst. Runs in its environment."""

import sys

import grpc
import numpy as np
from mlserver.grpc import dataplane_pb2

port, arrays, packing = sys.argv[1], np.load(sys.argv[2]), sys.argv[3]
request = dataplane_pb2.ModelInferRequest(model_name="p-att")
for name in "uv":
    tensor = request.inputs.add(name=name, datatype="FP32", shape=arrays[name].shape)
    if packing == "raw":
        request.raw_input_contents.append(arrays[name].tobytes())
    else:
        tensor.contents.fp32_contents.extend(arrays[name].ravel().tolist())
body = request.SerializeToString()

options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
infer = grpc.insecure_channel(f"127.0.0.1:{port}", options).unary_unary("/inference.GRPCInferenceService/ModelInfer")
for line in sys.stdin:
    for _ in range(int(line)):
        infer(body, timeout=120)
    print("done", flush=True)
