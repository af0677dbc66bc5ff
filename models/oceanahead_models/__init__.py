"""The bundled models: each folder holds `model.onnx` and `manifest.json`."""
