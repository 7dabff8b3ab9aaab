package dev.engram4j.samples.chatbot;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Facts;
import dev.engram4j.Forgetting;
import dev.engram4j.SemanticFact;
import java.util.List;
import java.util.Set;

/**
 * What would go, for the user to confirm.
 *
 * @param erased the messages that go whole
 * @param rewritten the messages that stay, as they will read afterwards
 */
record Preview(List<String> facts, List<String> erased, List<String> rewritten) {
  static Preview of(Forgetting going) {
    return new Preview(
        going.facts().stream().map(SemanticFact::text).toList(),
        going.episodes().stream()
            .filter(message -> going.remainderOf(message).isEmpty())
            .map(EpisodicEntry::text)
            .toList(),
        going.episodes().stream().map(going::remainderOf).filter(left -> !left.isEmpty()).toList());
  }

  /** Erasing a conversation takes along the facts that were stated nowhere else. */
  static Preview ofErasing(List<EpisodicEntry> messages, Facts facts) {
    Set<String> ids = messages.stream().map(EpisodicEntry::id).collect(toSet());
    return new Preview(
        facts.history().stream()
            .filter(fact -> !fact.episodeIds().isEmpty() && ids.containsAll(fact.episodeIds()))
            .map(SemanticFact::text)
            .toList(),
        messages.stream().map(EpisodicEntry::text).toList(),
        List.of());
  }
}
