package dev.engram4j.benchmarks.recall;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.EngramBuilder;
import dev.engram4j.spi.LanguageModel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A model that gives recorded replies. A reply is found by the messages in its prompt, so a change
 * to the instructions needs a new recording only to measure that change.
 */
final class Recording implements LanguageModel {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** What the calls of one kind have cost, at four bytes a token. */
  private static final class Cost {
    int calls;
    long sent;
    long received;
  }

  private final Cost ofNotes = new Cost();
  private final Cost ofSummaries = new Cost();

  private final Map<String, String> replies = new HashMap<>();
  private final Path file;
  private final boolean records;

  /**
   * Takes a file with a reply on each line.
   *
   * @param records whether to ask for a reply that is missing. The prompt is then written to {@code
   *     KEY.prompt} beside the file, and the reply is awaited as {@code KEY.reply}.
   */
  Recording(Path file, boolean records) {
    this.file = file;
    this.records = records;
    if (!records || Files.exists(file)) {
      JsonLines.read(file)
          .forEach(line -> replies.put(line.path("key").asText(), line.path("reply").asText()));
    }
  }

  /** Returns settings under which the batches are the same in every run. */
  static EngramBuilder onlyOnFlush(EngramBuilder settings) {
    return settings.inMemory().executor(work -> {});
  }

  /** Adds what 1,000 turns cost, given how many were played. */
  void addCost(Table table, long turns) {
    for (Cost cost : List.of(ofNotes, ofSummaries)) {
      String kind = cost.equals(ofNotes) ? "Facts and notes" : "Summaries";
      table.add("Calls", kind, 1000.0 * cost.calls / turns);
      table.add("Tokens sent", kind, 1000.0 * cost.sent / turns);
      table.add("Tokens received", kind, 1000.0 * cost.received / turns);
    }
  }

  @Override
  public Reply complete(String instructions, String input) {
    boolean takesNotes = instructions.contains("cues");
    try {
      byte[] asked =
          (takesNotes + JSON.readTree(input).path("messages").toString()).getBytes(UTF_8);
      String key = UUID.nameUUIDFromBytes(asked).toString().substring(0, 13);
      if (!replies.containsKey(key)) {
        replies.put(key, record(key, instructions + "\n" + input + "\n"));
      }
      String reply = replies.getOrDefault(key, "");
      Cost cost = takesNotes ? ofNotes : ofSummaries;
      cost.calls++;
      cost.sent += RequestBenchmark.tokens(instructions + input);
      cost.received += RequestBenchmark.tokens(reply);
      return Reply.of(reply, 0, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String record(String key, String prompt) throws IOException {
    if (!records) {
      throw new IllegalStateException(file + " has no reply to a prompt. Record it: --record.");
    }
    Files.writeString(file.resolveSibling(key + ".prompt"), prompt);
    Path answer = file.resolveSibling(key + ".reply");
    while (!Files.exists(answer)) {
      if (Thread.currentThread().isInterrupted()) {
        throw new IOException(answer + " was not written in time. Run again to go on.");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
    }
    String reply = Files.readString(answer).strip();
    String line = JSON.createObjectNode().put("key", key).put("reply", reply) + "\n";
    Files.writeString(file, line, CREATE, APPEND);
    return reply;
  }
}
