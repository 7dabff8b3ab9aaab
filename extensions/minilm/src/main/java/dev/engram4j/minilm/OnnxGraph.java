package dev.engram4j.minilm;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;

/** Operators that take the place of those in an ONNX file, whose weights and inputs stay. */
final class OnnxGraph {
  private static final String RUNTIME = "com.microsoft";

  /**
   * One of ONNX's operators, or of ONNX Runtime's own.
   *
   * @param results how many results it must be given names for
   */
  record Operator(String domain, String type, int results) {
    static Operator standard(String type) {
      return new Operator("", type, 1);
    }

    static Operator ofRuntime(String type, int results) {
      return new Operator(RUNTIME, type, results);
    }
  }

  // Field numbers and attribute types of onnx.proto.
  private static final int MODEL_GRAPH = 7;
  private static final int MODEL_OPSET = 8;
  private static final int OPSET_DOMAIN = 1;
  private static final int OPSET_VERSION = 2;
  private static final int GRAPH_NODE = 1;
  private static final int GRAPH_RESERVED = 3;
  private static final int NODE_INPUT = 1;
  private static final int NODE_OUTPUT = 2;
  private static final int NODE_OPERATOR = 4;
  private static final int NODE_ATTRIBUTE = 5;
  private static final int NODE_DOMAIN = 7;
  private static final int ATTRIBUTE_NAME = 1;
  private static final int ATTRIBUTE_FLOAT = 2;
  private static final int ATTRIBUTE_INT = 3;
  private static final int ATTRIBUTE_TYPE = 20;
  private static final int FLOAT = 1;
  private static final int INT = 2;

  private final Protobuf graph = new Protobuf();
  private int nodes;

  static Protobuf attribute(String name, int value) {
    return new Protobuf()
        .add(ATTRIBUTE_NAME, name)
        .add(ATTRIBUTE_INT, value)
        .add(ATTRIBUTE_TYPE, INT);
  }

  static Protobuf attribute(String name, float value) {
    return new Protobuf()
        .add(ATTRIBUTE_NAME, name)
        .add(ATTRIBUTE_FLOAT, value)
        .add(ATTRIBUTE_TYPE, FLOAT);
  }

  /** Adds an operator, and returns the name of its first result. */
  String apply(Operator operator, List<String> inputs, Protobuf... attributes) {
    String result = operator.type + "_" + nodes++;
    add(operator, inputs, result, attributes);
    return result;
  }

  /** Makes a result one of the outputs that the file declares. */
  void output(String result, String output) {
    add(Operator.standard("Identity"), List.of(result), output);
  }

  /**
   * Edits a file whose graph opens with its nodes, without moving the weights. The old nodes get a
   * field number that readers pass over, and the new ones go at the end: readers merge the parts of
   * a message.
   */
  void replaceNodesIn(Path model) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(model.toFile(), "rw")) {
      for (int tag = file.readByte(); tag != Protobuf.tagOf(MODEL_GRAPH); tag = file.readByte()) {
        Protobuf.skipValue(tag, file);
      }
      Protobuf.readVarint(file);
      for (int tag = file.readByte(); tag == Protobuf.tagOf(GRAPH_NODE); tag = file.readByte()) {
        file.seek(file.getFilePointer() - 1);
        file.write(Protobuf.tagOf(GRAPH_RESERVED));
        Protobuf.skipValue(tag, file);
      }
      Protobuf opset = new Protobuf().add(OPSET_DOMAIN, RUNTIME).add(OPSET_VERSION, 1);
      file.seek(file.length());
      file.write(new Protobuf().add(MODEL_GRAPH, graph).add(MODEL_OPSET, opset).toBytes());
    }
  }

  private void add(Operator operator, List<String> inputs, String result, Protobuf... attributes) {
    Protobuf node =
        new Protobuf().add(NODE_DOMAIN, operator.domain).add(NODE_OPERATOR, operator.type);
    inputs.forEach(input -> node.add(NODE_INPUT, input));
    for (Protobuf attribute : attributes) {
      node.add(NODE_ATTRIBUTE, attribute);
    }
    for (int i = 0; i < operator.results; i++) {
      node.add(NODE_OUTPUT, i == 0 ? result : result + "_" + i);
    }
    graph.add(GRAPH_NODE, node);
  }
}
