const { loadProtobuf } = require('../../dist/onnx/io/protobuf');

/** Changes a model's protobuf message, for files that halfbox itself would never write. */
async function edited(sketch, edit) {
  const { protobuf, onnx } = await loadProtobuf();
  const message = protobuf.fromBinary(onnx.ModelProtoSchema, await sketch.bytes());
  edit(message, (name, fields) => protobuf.create(onnx[`${name}Schema`], fields));
  return protobuf.toBinary(onnx.ModelProtoSchema, message);
}

/** Returns the model without its weights, and the contents of the file that it names for them. */
async function withExternalWeights(sketch, location) {
  const parts = [];
  const model = await edited(sketch, ({ graph }, create) => {
    for (const weights of graph.initializer) {
      const fields = {
        location,
        offset: Buffer.concat(parts).length,
        length: weights.rawData.length,
      };
      parts.push(weights.rawData);
      weights.externalData = Object.entries(fields).map(([key, value]) =>
        create('StringStringEntryProto', { key, value: String(value) }),
      );
      Object.assign(weights, { rawData: new Uint8Array(), dataLocation: 1 });
    }
  });
  return { model, weights: Buffer.concat(parts) };
}

module.exports = { edited, withExternalWeights };
