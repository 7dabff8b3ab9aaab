package dev.engram4j.samples.chatbot;

import dev.engram4j.Hit;
import dev.engram4j.Recollection;
import java.util.List;
import java.util.stream.Stream;

/** What was recalled for one answer, as the side panel shows it. */
record Recalled(List<Reasoned> hits, String prompt, int tokens) {
  /** A memory and why it was chosen. */
  record Reasoned(Memory memory, String reason) {}

  static Recalled of(Recollection found) {
    // A statement of an episode that is a hit already would only repeat it.
    Stream<Hit> statements =
        found.statements().stream().filter(hit -> !found.episodes().contains(hit.memory()));
    return new Recalled(
        Stream.concat(found.hits().stream(), statements).map(Recalled::reasoned).toList(),
        found.asPrompt(),
        found.tokens());
  }

  private static Reasoned reasoned(Hit hit) {
    String mark = hit.isOutdated() ? "Outdated, and the model was told so" : null;
    return new Reasoned(Memory.of(hit.memory(), hit.passage(), mark), hit.reason());
  }
}
