"""The bundled P-ATT graph behind MLServer. Runs in MLServer's own environment."""

import os

import onnxruntime
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceRequest, InferenceResponse


class PAtt(MLModel):
    async def load(self) -> bool:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(os.environ["GRAPH"], options)
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        inputs = {tensor.name: NumpyCodec.decode_input(tensor)[:, None, None] for tensor in payload.inputs}
        results = self.session.run(["u_next", "v_next"], inputs)
        outputs = [NumpyCodec.encode_output(name, values[:, 0, 0]) for name, values in zip("uv", results, strict=True)]
        return InferenceResponse(model_name=self.name, outputs=outputs)
