"""Trained models as data: manifests, ONNX sessions and the registry."""
