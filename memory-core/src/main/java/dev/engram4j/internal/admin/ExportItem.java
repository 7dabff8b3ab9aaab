package dev.engram4j.internal.admin;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One item of an export or a merge, and one line of an export file. Serials are valid only within
 * their journal, so only the order of the items is carried over.
 */
sealed interface ExportItem {
  /**
   * An episode or a change to a fact, and how often it was recalled. A fact's history and lineage
   * follow from its changes.
   *
   * @param notes those on an episode that a model has read
   */
  record Memory(Entry entry, int recalls, Optional<Notes> notes) implements ExportItem {
    long place() {
      return entry instanceof Episode episode ? episode.place() : ((FactChange) entry).place();
    }
  }

  /**
   * The window of a conversation.
   *
   * @param keptAt where a linked window is, or null for one of the owner's own
   */
  record Window(MemoryScope conversation, @Nullable MemoryScope keptAt, List<Message> messages)
      implements ExportItem {}

  /**
   * What is withheld among the memories after it, by their ids.
   *
   * @param left what is shown of each episode, or nothing if all of it is withheld
   */
  record Hidden(Withholding withholding, Map<String, Optional<Remainder>> left, List<String> facts)
      implements ExportItem {}

  /** What is shown of an episode that is withheld in part. */
  record Remainder(String text, Map<String, String> metadata) {}

  /**
   * A message of a window, with the turn that added it.
   *
   * @param second when one without a turn was stored, by which it expires; or else 0
   */
  record Message(WindowMessage content, @Nullable String turnId, long second) {}
}
