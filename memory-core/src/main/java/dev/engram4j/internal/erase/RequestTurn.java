package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.Forgetting;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Target;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The turn of a request that is carried out. Its message and its answer name what went, so those
 * words go too, and the rest of them stays.
 */
public final class RequestTurn {
  private final Asker asker;
  private final String message;
  private final RequestWording wording;
  private final Selection taken;

  RequestTurn(Asker asker, String message, RequestWording wording, Selection taken) {
    this.asker = asker;
    this.message = message;
    this.wording = wording;
    this.taken = taken;
  }

  /** Returns whether a message tells, before its request, what that is about. */
  static boolean tellsOfTopic(String message, RequestWording wording) {
    Set<Long> topic = Topics.termsOf(wording.topic());
    String before = message.substring(0, Math.max(0, message.indexOf(wording.clauses().get(0))));
    return wording.target() == Target.THIS_MESSAGE
        || (wording.target() == Target.TOPIC
            && !topic.isEmpty()
            && Mentions.tellingTerms(before).containsAll(topic));
  }

  /** Adds the turn's episodes to a change, withheld from the start, and returns what is shown. */
  public List<Episode> store(
      OwnerState state, CommitBuilder change, List<Episode> turn, boolean hasWindow) {
    Selection selection = select(turn, asker.hiding(message));
    if (!selection.isEmpty()) {
      Erasure.withhold(state, change, selection, hasWindow);
    }
    turn.forEach(change::add);
    List<Episode> shown = new ArrayList<>();
    for (Episode one : turn) {
      selection
          .left(one)
          .ifPresent(
              left ->
                  shown.add(
                      selection.has(one)
                          ? change.add(left.at(change.nextSerial(), one.awaitsExtraction()))
                          : one));
    }
    return shown;
  }

  /** Returns what a window may keep of the turn's messages. */
  public List<WindowMessage> inWindow(List<WindowMessage> messages) {
    boolean goesWhole = goesWhole();
    List<WindowMessage> kept = new ArrayList<>();
    for (WindowMessage one : messages) {
      String text = requireNonNullElse(one.text(), "");
      if (one.type() == WindowMessage.Type.SYSTEM) {
        kept.add(one);
      } else if (!goesWhole && one.callIds().isEmpty() && one.type() != WindowMessage.Type.TOOL) {
        kept.add(
            WindowMessage.of(
                one.type(),
                one.type() == WindowMessage.Type.USER ? leftOfMessage(text) : leftOfAnswer(text)));
      }
    }
    return kept;
  }

  /** Adds to a selection what goes of the turn's episodes. */
  Selection select(List<Episode> turn, Selection into) {
    if (goesWhole()) {
      return into.add(turn);
    }
    turn.forEach(
        one -> into.mask(one, one.role() == Role.USER ? this::leftOfMessage : this::leftOfAnswer));
    return into;
  }

  private boolean goesWhole() {
    return wording.target() == Target.THIS_MESSAGE
        || Topics.termsOf(leftOfMessage(message).replace(Forgetting.PLACEHOLDER, "")).isEmpty();
  }

  /**
   * An allergy that is told in the same breath stays. So does what follows a request for a fact,
   * which may be its new value.
   */
  private String leftOfMessage(String text) {
    boolean sparesAllergy = !taken.takesAllergy() && !Cue.ALLERGY.isIn(wording.topic());
    Set<Long> topic =
        wording.target() == Target.TOPIC ? Topics.termsOf(wording.topic()) : taken.mentions.hints();
    int end =
        taken.all(FactChange.class).isEmpty()
            ? text.length()
            : wording.clauses().stream().mapToInt(text::indexOf).max().orElse(0);
    Stream<String> onTopic =
        Mentions.sentencesOf(text).stream()
            .flatMap(
                sentence ->
                    wording.clauses().stream().anyMatch(sentence::contains)
                        ? Mentions.clausesOf(sentence).stream()
                        : Stream.of(sentence))
            .filter(
                words ->
                    text.indexOf(words) < end
                        && !Collections.disjoint(Mentions.tellingTerms(words), topic));
    String left =
        Stream.concat(wording.clauses().stream(), onTopic)
            .flatMap(
                words ->
                    sparesAllergy && Cue.ALLERGY.isIn(words)
                        ? Mentions.clausesOf(words).stream()
                            .filter(clause -> !Cue.ALLERGY.isIn(clause))
                        : Stream.of(words))
            .reduce(text, Mentions::cut);
    return taken.mentions.mask(left, Role.USER, "");
  }

  private String leftOfAnswer(String text) {
    Set<Long> lost = new HashSet<>(Topics.termsOf(message));
    lost.removeAll(Mentions.tellingTerms(leftOfMessage(message)));
    return Mentions.maskSentencesWith(taken.mentions.mask(text, Role.ASSISTANT, ""), lost);
  }
}
