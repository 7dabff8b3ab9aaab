package dev.engram4j.benchmarks.recall;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A request that needs an earlier statement, which may have replaced a still earlier one. */
record Request(
    String user, String text, Instant time, String category, Said needs, Optional<Said> replaces) {

  /** Returns the requests of the public data. */
  static List<Request> all() {
    return JsonLines.read(JsonLines.dataFolder().resolve("requests/questions.jsonl")).stream()
        .map(
            line ->
                new Request(
                    line.path("user").asText(),
                    line.path("text").asText(),
                    Instant.parse(line.path("time").asText()),
                    line.path("category").asText(),
                    Said.of(line.path("needs")),
                    Optional.ofNullable(line.get("replaces")).map(Said::of)))
        .toList();
  }

  /**
   * A statement, and the message that holds it.
   *
   * @param stems the first five letters of each of its words of four letters or more
   */
  record Said(String messageId, Set<String> stems) {
    private static final Pattern WORD = Pattern.compile("[a-z0-9]{4,}");
    private static final double ENOUGH = 0.6;

    static Said of(JsonNode node) {
      return new Said(node.path("id").asText(), stemsOf(node.path("text").asText()));
    }

    /** Returns how many of its stems a text has. */
    long sharedWith(String text) {
      return stemsOf(text).stream().filter(stems::contains).count();
    }

    /** Returns whether one line of a text has most of its words. */
    boolean isIn(String text) {
      return text.lines().anyMatch(line -> sharedWith(line) >= ENOUGH * stems.size());
    }

    private static Set<String> stemsOf(String text) {
      return WORD.matcher(text.toLowerCase(Locale.ROOT))
          .results()
          .map(MatchResult::group)
          .map(word -> word.substring(0, Math.min(word.length(), 5)))
          // Facts and the block's labels say "user" of anyone.
          .filter(stem -> !stem.equals("user"))
          .collect(Collectors.toSet());
    }
  }
}
