package dev.engram4j.internal.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.journal.Glimpse;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An owner's waiting turns, as far as they can be added to a {@link Glimpse} of its journal. */
record TurnsUnderWay(List<CompletedTurn> turns) {
  /** Returns whether one asks to forget something, which memory would show until it is stored. */
  boolean askToForget(Requests requests) {
    return turns.stream()
        .flatMap(turn -> turn.episodes().stream())
        .anyMatch(draft -> draft.role() == Role.USER && requests.isPlain(draft.text()));
  }

  /**
   * Returns a stored window as it will be once these are in it.
   *
   * @param erasedAt the owner's last erasure, which may have stopped the turns that began before
   */
  List<SentMessage> after(Map<Slot, WindowMessage> stored, MemoryScope scope, Instant erasedAt) {
    List<SentMessage> window = SentMessage.allOf(stored);
    List<SentMessage> messages = window;
    for (CompletedTurn turn : turns) {
      if (turn.window().messages().isEmpty()
          || !Scopes.conversationOf(turn.scope()).equals(Scopes.conversationOf(scope))) {
        continue;
      }
      if (isIn(stored, turn)) {
        // Turns are stored in order, so all before this one are in the window too.
        messages = window;
      } else if (turn.since().time().isAfter(erasedAt)) {
        messages =
            WindowRules.trim(
                Stream.concat(messages.stream(), messagesOf(turn)).toList(),
                turn.window().maxMessages(),
                sent -> sent.message().type());
      }
    }
    return messages;
  }

  private static Stream<SentMessage> messagesOf(CompletedTurn turn) {
    String turnId = turn.episodes().isEmpty() ? null : turn.key();
    return turn.window().messages().stream().map(message -> new SentMessage(turnId, message));
  }

  /** Messages that come without episodes are stored under no turn's id. */
  private static boolean isIn(Map<Slot, WindowMessage> stored, CompletedTurn turn) {
    return turn.episodes().isEmpty()
        ? Collections.indexOfSubList(List.copyOf(stored.values()), turn.window().messages()) >= 0
        : stored.keySet().stream().anyMatch(slot -> turn.key().equals(slot.turnId()));
  }
}
