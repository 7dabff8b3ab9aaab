package dev.engram4j.minilm;

import static dev.engram4j.minilm.OnnxGraph.attribute;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.engram4j.minilm.OnnxGraph.Operator;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * The model in ONNX Runtime's operators for transformers. The exported file spells a layer out in a
 * hundred small steps, most of which the runtime fails to fuse. Seven large ones do the same
 * arithmetic on the same weights in an eighth less time. They take no mask, so no input may be
 * padded.
 */
final class FusedModel {
  /** The checksum of the file whose weights are named here. */
  private static final long KNOWN_EXPORT = 0xd89d07a7L;

  private static final int LAYERS = 6;
  private static final int HEADS = 12;
  private static final float EPSILON = 1e-12f;
  private static final int INT_32 = 6;

  // The export numbers the matrices: these are the first layer's, and the step to the next's.
  private static final int QUERY = 787;
  private static final int KEY = 788;
  private static final int VALUE = 791;
  private static final int ATTENDED = 797;
  private static final int WIDEN = 798;
  private static final int NARROW = 799;
  private static final int NEXT_LAYER = 13;

  private final OnnxGraph graph = new OnnxGraph();

  private FusedModel() {}

  /** Writes a model to a file: fused if it is the known export, and else as it is. */
  static void write(InputStream export, Path file) throws IOException {
    CRC32 checksum = new CRC32();
    try (OutputStream out = Files.newOutputStream(file, WRITE)) {
      new CheckedInputStream(export, checksum).transferTo(out);
    }
    if (checksum.getValue() == KNOWN_EXPORT) {
      new FusedModel().build().replaceNodesIn(file);
    }
  }

  private OnnxGraph build() {
    String state =
        graph.apply(
            Operator.ofRuntime("EmbedLayerNormalization", 2),
            List.of(
                asInts("input_ids"),
                asInts("token_type_ids"),
                "embeddings.word_embeddings.weight",
                "embeddings.position_embeddings.weight",
                "embeddings.token_type_embeddings.weight",
                "embeddings.LayerNorm.weight",
                "embeddings.LayerNorm.bias"),
            attribute("epsilon", EPSILON));
    for (int layer = 0; layer < LAYERS; layer++) {
      state = feedForward(layer, attend(layer, state));
    }
    graph.output(state, "last_hidden_state");
    return graph;
  }

  private String attend(int layer, String state) {
    String matrices =
        join(List.of(matrix(layer, QUERY), matrix(layer, KEY), matrix(layer, VALUE)), 1);
    String biases =
        join(
            List.of(
                weight(layer, "attention.self.query.bias"),
                weight(layer, "attention.self.key.bias"),
                weight(layer, "attention.self.value.bias")),
            0);
    String attended =
        graph.apply(
            Operator.ofRuntime("Attention", 1),
            List.of(state, matrices, biases),
            attribute("num_heads", HEADS));
    return addAndNormalize(
        state, times(attended, matrix(layer, ATTENDED)), weight(layer, "attention.output"));
  }

  private String feedForward(int layer, String state) {
    String wide =
        graph.apply(
            Operator.ofRuntime("BiasGelu", 1),
            List.of(times(state, matrix(layer, WIDEN)), weight(layer, "intermediate.dense.bias")));
    return addAndNormalize(state, times(wide, matrix(layer, NARROW)), weight(layer, "output"));
  }

  private String addAndNormalize(String state, String change, String weights) {
    return graph.apply(
        Operator.ofRuntime("SkipLayerNormalization", 1),
        List.of(
            change,
            state,
            weights + ".LayerNorm.weight",
            weights + ".LayerNorm.bias",
            weights + ".dense.bias"),
        attribute("epsilon", EPSILON));
  }

  private String times(String state, String matrix) {
    return graph.apply(Operator.standard("MatMul"), List.of(state, matrix));
  }

  private String join(List<String> parts, int axis) {
    return graph.apply(Operator.standard("Concat"), parts, attribute("axis", axis));
  }

  private String asInts(String input) {
    return graph.apply(Operator.standard("Cast"), List.of(input), attribute("to", INT_32));
  }

  private static String matrix(int layer, int first) {
    return "onnx::MatMul_" + (first + layer * NEXT_LAYER);
  }

  private static String weight(int layer, String name) {
    return "encoder.layer." + layer + "." + name;
  }
}
