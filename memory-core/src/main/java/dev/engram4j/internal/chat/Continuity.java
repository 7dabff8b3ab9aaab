package dev.engram4j.internal.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.check.SortedMaps;
import dev.engram4j.internal.format.Episode;
import dev.engram4j.internal.owner.OwnerState;
import dev.engram4j.internal.run.Steps;
import dev.engram4j.internal.window.stored.WindowEditor;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Tells whether a history goes on from the last turn that memory has of its conversation. If not,
 * the application has cleared or rewound it out of our sight, or another chat is using the same id.
 *
 * @param source the adapter whose turns count
 * @param window a stored window that holds the history, if one does
 * @param sent the texts of the history that come from elsewhere
 */
public record Continuity(String source, Optional<MemoryScope> window, Set<String> sent) {
  /** A shorter text may be inside another by chance, and a shorter answer given before. */
  private static final int TELLING_CHARS = 20;

  boolean isBroken(OwnerState state, MemoryScope scope) {
    Optional<Episode> answer =
        SortedMaps.values(
                state
                    .episodes()
                    .conversation(scope)
                    .tailMap(state.progress(OwnerState.clearing(scope)), false)
                    .descendingMap())
            .filter(
                one -> one.role() == Role.ASSISTANT && !Steps.isStep(one) && !Steps.isBreakOff(one))
            .filter(one -> one.source().filter(source::equals).isPresent())
            .findFirst();
    if (answer.isEmpty()) {
      return false;
    }
    Set<String> history = new HashSet<>(sent);
    if (window.isPresent()) {
      WindowEditor stored = new WindowEditor(state, window.get());
      // An erasure takes turns out of a stored window, and those before may have left it already.
      if (stored.slots().stream().anyMatch(slot -> answer.get().turnId().equals(slot.turnId()))
          || state.erasures().lastTime().isAfter(answer.get().time())) {
        return false;
      }
      stored
          .messages()
          .values()
          .forEach(message -> history.add(Objects.toString(message.text(), "")));
    }
    return state.episodes().turn(scope, answer.get().turnId()).stream()
        .noneMatch(said -> isIn(history, said));
  }

  /** The user's words may be stored with masks, so a long answer will do as well. */
  private static boolean isIn(Set<String> history, Episode said) {
    return said.text().length() < TELLING_CHARS
        ? said.role() == Role.USER && history.contains(said.text())
        : history.stream().anyMatch(text -> text.contains(said.text()));
  }
}
