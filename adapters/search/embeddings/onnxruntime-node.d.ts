/** This version ships no declarations. It re-exports its own dependency, which has them. */
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
  export * as default from 'onnxruntime-common';
}
