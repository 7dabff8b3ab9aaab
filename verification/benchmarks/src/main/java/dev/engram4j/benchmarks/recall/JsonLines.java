package dev.engram4j.benchmarks.recall;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** Reads the public data. */
final class JsonLines {
  private JsonLines() {}

  /** Returns the folder that {@code ENGRAM4J_DATA} names. */
  static Path dataFolder() {
    String folder = System.getenv("ENGRAM4J_DATA");
    if (folder == null) {
      throw new IllegalStateException(
          "Set ENGRAM4J_DATA to the folder of the public data; docs/evaluation.md describes it.");
    }
    return Path.of(folder);
  }

  static List<JsonNode> read(Path file) {
    try (MappingIterator<JsonNode> lines =
        new ObjectMapper().readerFor(JsonNode.class).readValues(file.toFile())) {
      return lines.readAll();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file + ".", e);
    }
  }
}
