package dev.engram4j.samples.chatbot;

import dev.engram4j.Hit;
import dev.engram4j.Recollection;
import java.util.List;
import java.util.Map;

/** What was recalled for one answer, as the side panel shows it. */
record Recalled(List<Reasoned> hits, String prompt, int tokens) {
  /**
   * A memory and why it was chosen.
   *
   * @param signals what each kind of evidence added to its relevance
   * @param boosts the factors by which that relevance was then multiplied
   */
  record Reasoned(
      Memory memory, Map<String, Double> signals, Map<String, Double> boosts, boolean outdated) {}

  static Recalled of(Recollection found) {
    return new Recalled(
        found.hits().stream().map(Recalled::reasoned).toList(), found.asPrompt(), found.tokens());
  }

  private static Reasoned reasoned(Hit hit) {
    return new Reasoned(
        Memory.of(hit.memory(), hit.passage()), hit.signals(), hit.boosts(), hit.isOutdated());
  }
}
