package dev.engram4j.benchmarks.facts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;

/**
 * Scores the local extractor on turns that people labelled, through the public API. Given a seed,
 * it prints a random hundred of the facts drawn from chat histories instead, for labelling.
 */
public final class FactBenchmark {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int SAMPLE = 100;

  private FactBenchmark() {}

  /** Takes an optional seed, and the data folder from the variable ENGRAM4J_DATA. */
  public static void main(String[] args) throws IOException {
    String data = System.getenv("ENGRAM4J_DATA");
    if (data == null) {
      System.err.println("Skipped: set ENGRAM4J_DATA to the folder of the public data.");
      return;
    }
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      if (args.length == 0) {
        score(memory, read(Path.of(data, "facts", "statements.jsonl")));
      } else {
        Path history = Path.of(data, "recall", "longmemeval", "history.jsonl");
        sample(memory, read(history), Long.parseLong(args[0]));
      }
    }
  }

  private static void score(Engram memory, List<JsonNode> turns) {
    List<Outcome> tuning = new ArrayList<>();
    List<Outcome> heldOut = new ArrayList<>();
    for (int line = 0; line < turns.size(); line++) {
      MemoryScope user = MemoryScope.user("u" + line);
      memory.record(user, EpisodeDraft.user(turns.get(line).path("text").asText()));
      boolean yields = !memory.facts(user).history().isEmpty();
      (line % 2 == 0 ? tuning : heldOut)
          .add(new Outcome(turns.get(line).hasNonNull("facts"), yields));
    }
    System.out.println("| Turns | Number | Coverage | Precision |\n|---|---|---|---|");
    print("Tuning half", tuning);
    print("Held-out half", heldOut);
    tuning.addAll(heldOut);
    print("All", tuning);
  }

  private static void print(String name, List<Outcome> outcomes) {
    double right = outcomes.stream().filter(turn -> turn.holds && turn.yields).count();
    System.out.printf(
        Locale.ROOT,
        "| %s | %,d | %.1f%% | %.1f%% |%n",
        name,
        outcomes.size(),
        100 * right / outcomes.stream().filter(Outcome::holds).count(),
        100 * right / outcomes.stream().filter(Outcome::yields).count());
  }

  private static void sample(Engram memory, List<JsonNode> history, long seed) {
    Set<MemoryScope> users = new LinkedHashSet<>();
    for (JsonNode message : history) {
      if (message.path("role").asText().equals("user")) {
        MemoryScope user = MemoryScope.user(message.path("user").asText());
        users.add(user);
        memory.record(
            user.conversation(message.path("conversation").asText()),
            EpisodeDraft.user(message.path("text").asText())
                .time(Instant.parse(message.path("time").asText())));
      }
    }
    List<SemanticFact> facts = new ArrayList<>();
    users.forEach(user -> facts.addAll(memory.facts(user).history()));
    Collections.shuffle(facts, new Random(seed));
    System.err.printf(Locale.ROOT, "%,d facts about %d users%n", facts.size(), users.size());
    for (SemanticFact fact : facts.subList(0, Math.min(SAMPLE, facts.size()))) {
      System.out.println(
          JSON.createObjectNode()
              .put("fact", fact.subject() + "." + fact.key() + " = " + fact.value())
              .put("text", fact.text())
              .put("said", fact.time().toString())
              .put("source", memory.facts(fact.scope()).lineage(fact.id()).get(0).text()));
    }
  }

  private static List<JsonNode> read(Path file) throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      rows.add(JSON.readTree(line));
    }
    return rows;
  }

  private record Outcome(boolean holds, boolean yields) {}
}
