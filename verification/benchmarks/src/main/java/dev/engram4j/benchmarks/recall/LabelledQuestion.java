package dev.engram4j.benchmarks.recall;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;

/** A question, and the ids of the messages that answer it. */
record LabelledQuestion(String text, Instant time, String category, Set<String> evidence) {

  static LabelledQuestion of(JsonNode line) {
    return new LabelledQuestion(
        line.path("text").asText(),
        Instant.parse(line.path("time").asText()),
        line.path("category").asText(),
        line.path("evidence").valueStream().map(JsonNode::asText).collect(Collectors.toSet()));
  }

  /** Returns the share of the evidence that is among some ids. */
  double recallOf(Collection<String> ids) {
    return (double) evidence.stream().filter(ids::contains).count() / evidence.size();
  }
}
