# Stands in for the configuration of this name, with only what loads and encodes the words.
Global: {}
Train:
  dataset:
    name: MultiScaleDataSet
    ext_op_transform_idx: 1
    transforms: [&decode {DecodeImage: }, &encode {MultiLabelEncode: {gtc_encode: NRTRLabelEncode}},
                 &keep {KeepKeys: {keep_keys: [image, label_ctc, length]}}]
  sampler: {name: MultiScaleSampler, scales: [[320, 48]]}
  loader: {shuffle: true, drop_last: true, num_workers: 0}
Eval:
  dataset:
    name: SimpleDataSet
    transforms: [*decode, *encode, {RecResizeImg: {image_shape: [3, 48, 320]}}, *keep]
  loader: {shuffle: false, drop_last: false, num_workers: 0, batch_size_per_card: 128}
