package dev.engram4j.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.Recorded;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs the command in this JVM, on a SQLite store in a folder of its own. */
final class Cli {
  record Result(int status, String out, String err) {
    Result succeeded() {
      assertThat(status).as(err).isZero();
      return this;
    }

    List<JsonNode> jsonLines() {
      return out.lines().map(Cli::json).toList();
    }
  }

  final Map<String, String> environment = new HashMap<>();
  private final Path folder;
  private String store;
  private final List<String> options = new ArrayList<>(List.of("--keyword-only"));

  Cli(Path folder) {
    this.folder = folder;
    this.store = folder.resolve("memory.db").toString();
  }

  Cli withEmbedder() {
    options.clear();
    return this;
  }

  Cli on(String location) {
    store = location;
    return this;
  }

  String store() {
    return store;
  }

  Result run(String... args) {
    return pipe("", args);
  }

  Result pipe(String input, String... args) {
    return pipe(new ByteArrayInputStream(input.getBytes(UTF_8)), args);
  }

  Result pipe(InputStream input, String... args) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    var terminal =
        new Terminal(
            input,
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            environment);
    List<String> line = new ArrayList<>(List.of("--store", store()));
    line.addAll(options);
    line.addAll(List.of(args));
    int status = new Engram4j(terminal).run(line.toArray(String[]::new));
    return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  String file(String name, String content) throws IOException {
    return file(name, content.getBytes(UTF_8));
  }

  String file(String name, byte[] content) throws IOException {
    return Files.write(folder.resolve(name), content).toString();
  }

  Engram open() {
    return Engram.builder().store(store()).keywordOnly().build();
  }

  /** Returns a scope's episodes in the order of recording. */
  List<EpisodicEntry> episodes(MemoryScope scope) {
    try (Engram memory = open()) {
      return Recorded.episodes(memory, scope);
    }
  }

  static String sample(String name) throws IOException {
    return new String(sampleBytes(name), UTF_8);
  }

  static byte[] sampleBytes(String name) throws IOException {
    try (InputStream in = Cli.class.getResourceAsStream("/exports/" + name)) {
      return in.readAllBytes();
    }
  }

  static JsonNode json(String text) {
    try {
      return new ObjectMapper().readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
