package dev.engram4j.internal.chat;

import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Tells whether the history that a framework sends continues the last turn that memory has of that
 * conversation. If not, the application has cleared or rewound the history without telling us, or
 * another chat is using the same id.
 *
 * @param source the adapter whose turns count
 * @param window a stored window that holds the history, if one does
 * @param sent the texts of the history that come from elsewhere, oldest first
 */
record Continuity(
    String source, Optional<MemoryScope> window, Set<String> sent, UnaryOperator<String> redactor) {
  private static final int TURNS = 3;

  /**
   * A text must be this long to identify a chat. Any two may share a short one, such as "Thanks".
   */
  private static final int TELLING_CHARS = 20;

  /** A history with no more texts than this is too short to hold a second turn. */
  private static final int SHORT_HISTORY = 2;

  /** A text that has this share of a message's words is that message, though masked or extended. */
  private static final double ALIKE = 0.7;

  private static final Pattern MASK = Pattern.compile("[\\[<*]");

  boolean isBroken(OwnerState state, MemoryScope scope) {
    long cleared = state.progress(OwnerState.clearing(scope));
    List<Episode> answers =
        SortedMaps.values(
                state.episodes().conversation(scope).tailMap(cleared, false).descendingMap())
            .filter(
                one -> one.role() == Role.ASSISTANT && !Steps.isStep(one) && !Steps.isBreakOff(one))
            .filter(one -> one.source().filter(source::equals).isPresent())
            // What is masked here may stand whole in the history.
            .filter(one -> !(one.text() + questionOf(one, state)).contains(Forgetting.PLACEHOLDER))
            .limit(TURNS)
            .toList();
    if (answers.isEmpty()) {
      return false;
    }
    Episode last = answers.get(0);
    Set<String> history = new LinkedHashSet<>(sent);
    if (window.isPresent()) {
      WindowEditor stored = new WindowEditor(state, window.get());
      // If the last turn is missing after an erasure, the erasure may be the cause and not a clear.
      if (stored.slots().stream().anyMatch(slot -> last.turnId().equals(slot.turnId()))
          || state.erasures().lastTime().isAfter(last.time())) {
        return false;
      }
      List<WindowMessage> held = new ArrayList<>(stored.messages().values());
      // A memory advisor has saved this turn's question already.
      if (!held.isEmpty() && held.get(held.size() - 1).type() == WindowMessage.Type.USER) {
        held.remove(held.size() - 1);
      }
      held.forEach(message -> history.add(Objects.toString(message.text(), "")));
    }
    return !goesOnFrom(answers, history, state);
  }

  /**
   * Goes back through the turns while the history holds their questions, until it has shown enough.
   * An answer may be missing, since a guardrail may rewrite it after the history has saved it.
   */
  private boolean goesOnFrom(List<Episode> answers, Set<String> history, OwnerState state) {
    List<String> shown = new ArrayList<>();
    for (Episode answer : answers) {
      String question = questionOf(answer, state);
      boolean isAnswerHeld = holds(history, answer.text());
      // If the answer is there, a masked question counts as found, since its words may all differ.
      boolean isAsked =
          isAnswerHeld
              ? holds(history, question) || MASK.matcher(question).find()
              : history.stream().anyMatch(text -> quotes(text, question));
      if (!isAnswerHeld && shown.isEmpty() && endsIn(history, question)) {
        return false; // The answer was taken back, and nothing stands in its place.
      }
      if (!isAsked) {
        return shown.size() > 1 && history.size() <= SHORT_HISTORY;
      }
      shown.add(question);
      if (isAnswerHeld) {
        shown.add(answer.text());
      }
      if (shown.size() > 1 && String.join("", shown).length() >= 2 * TELLING_CHARS) {
        return true;
      }
    }
    return shown.size() > 1;
  }

  private static boolean endsIn(Set<String> history, String question) {
    return history.stream()
        .reduce((earlier, later) -> later)
        .filter(last -> quotes(last, question))
        .isPresent();
  }

  private static boolean quotes(String text, String question) {
    return text.equals(question) || (question.length() >= TELLING_CHARS && text.contains(question));
  }

  private boolean holds(Set<String> history, String said) {
    return history.contains(said)
        || history.stream().map(redactor).anyMatch(text -> isLike(said, text));
  }

  /**
   * A history's message may have a template or documents around what was said, or lack a footer.
   */
  private static boolean isLike(String said, String text) {
    if (said.length() < TELLING_CHARS) {
      return Pattern.compile("(?<!\\w)" + Pattern.quote(said) + "(?!\\w)").matcher(text).find();
    }
    Set<String> words = Rewording.wordsOf(said);
    return (!text.isBlank() && said.startsWith(text))
        || Rewording.shared(Rewording.wordsOf(text), words) >= ALIKE * words.size();
  }

  private static String questionOf(Episode answer, OwnerState state) {
    return state.episodes().turn(answer.scope(), answer.turnId()).stream()
        .filter(one -> one.role() == Role.USER)
        .map(Episode::text)
        .reduce((earlier, later) -> later)
        .orElse("");
  }
}
