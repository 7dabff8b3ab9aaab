package dev.engram4j.samples.chatbot;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryItem;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import java.time.Instant;

/**
 * A fact or an episode, as the page shows it.
 *
 * @param label a fact's key, or who said an episode
 * @param value what a correction replaces: a fact's value, or an episode's text
 */
record Memory(
    String id,
    boolean fact,
    String label,
    String text,
    String value,
    Instant time,
    boolean pinned) {

  static Memory of(MemoryItem item) {
    return of(item, item.text());
  }

  static Memory of(MemoryItem item, String text) {
    if (item instanceof SemanticFact fact) {
      return new Memory(
          fact.id(), true, fact.key(), text, fact.value(), fact.time(), fact.isPinned());
    }
    String speaker = ((EpisodicEntry) item).role() == Role.USER ? "you said" : "I said";
    return new Memory(item.id(), false, speaker, text, item.text(), item.time(), false);
  }
}
