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
import java.util.stream.IntStream;

/**
 * Scores the local extractor on turns that people labelled, through the public API. For labelling,
 * it can instead print every fact drawn from real prompts, or a random hundred of those drawn from
 * chat histories.
 */
public final class FactBenchmark {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int SAMPLE = 100;

  private FactBenchmark() {}

  /** Takes nothing, "arena" or a seed, and the data folder from the variable ENGRAM4J_DATA. */
  public static void main(String[] args) throws IOException {
    String data = System.getenv("ENGRAM4J_DATA");
    if (data == null) {
      System.err.println("Skipped: set ENGRAM4J_DATA to the folder of the public data.");
      return;
    }
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      if (args.length == 0) {
        score(memory, Path.of(data, "facts"));
      } else if (args[0].equals("arena")) {
        list(memory, read(Path.of(data, "prompts", "arena.jsonl")));
      } else {
        Path history = Path.of(data, "recall", "longmemeval", "history.jsonl");
        sample(memory, read(history), Long.parseLong(args[0]));
      }
    }
  }

  private static void score(Engram memory, Path folder) throws IOException {
    List<Outcome> first = outcomes(memory, "first", read(folder.resolve("statements.jsonl")));
    List<Outcome> later = outcomes(memory, "later", read(folder.resolve("statements-later.jsonl")));
    System.out.println("| Turns | Number | Coverage | Precision |\n|---|---|---|---|");
    print("Sessions 1-2, tuning half", everyOther(first, 0));
    print("Sessions 1-2, held-out half", everyOther(first, 1));
    print("Sessions 3-4", later);
  }

  private static List<Outcome> outcomes(Engram memory, String name, List<JsonNode> turns) {
    List<Outcome> outcomes = new ArrayList<>();
    for (JsonNode turn : turns) {
      boolean yields = !factsOf(memory, name + outcomes.size(), turn).isEmpty();
      outcomes.add(new Outcome(turn.hasNonNull("facts"), yields));
    }
    return outcomes;
  }

  private static List<Outcome> everyOther(List<Outcome> outcomes, int first) {
    return IntStream.iterate(first, at -> at < outcomes.size(), at -> at + 2)
        .mapToObj(outcomes::get)
        .toList();
  }

  /** Returns the facts that one message yields as the first words of a new user. */
  private static List<SemanticFact> factsOf(Engram memory, String userId, JsonNode message) {
    MemoryScope user = MemoryScope.user(userId);
    memory.record(user, EpisodeDraft.user(message.path("text").asText()));
    return memory.facts(user).history();
  }

  private static void list(Engram memory, List<JsonNode> prompts) {
    List<SemanticFact> facts = new ArrayList<>();
    for (int line = 0; line < prompts.size(); line++) {
      facts.addAll(factsOf(memory, "u" + line, prompts.get(line)));
    }
    System.err.printf(Locale.ROOT, "%,d facts from %,d prompts%n", facts.size(), prompts.size());
    printForLabelling(memory, facts);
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
    printForLabelling(memory, facts.subList(0, Math.min(SAMPLE, facts.size())));
  }

  private static void printForLabelling(Engram memory, List<SemanticFact> facts) {
    for (SemanticFact fact : facts) {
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
