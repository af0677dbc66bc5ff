// A safetensors answer as an object with the JSON answer's keys. Arrays are flat, and have a `shape`.
// `file` is the answer as it came, to send back.

const TYPES = { F32: Float32Array, F64: Float64Array, I64: BigInt64Array };
const LENGTH_BYTES = 8;

export function readSafetensors(buffer) {
  const length = Number(new DataView(buffer).getBigUint64(0, true));
  const header = new TextDecoder().decode(new Uint8Array(buffer, LENGTH_BYTES, length));
  const { __metadata__, ...tensors } = JSON.parse(header);
  const answer = Object.fromEntries(Object.entries(__metadata__).map(([name, text]) => [name, JSON.parse(text)]));
  for (const [name, { dtype, shape, data_offsets }] of Object.entries(tensors)) {
    const [start, end] = data_offsets.map((offset) => LENGTH_BYTES + length + offset);
    const values = new TYPES[dtype](buffer, start, (end - start) / TYPES[dtype].BYTES_PER_ELEMENT);
    answer[name] = Object.assign(values, { shape });
  }
  answer.file = new File([buffer], "forecast.safetensors");
  answer.time &&= Array.from(answer.time, (seconds) => new Date(1000 * Number(seconds)));
  return answer;
}
