package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryItem;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Target;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What was decided about one message: what it covers, what the model is told, and what stays of it.
 */
public final class Ruling implements ForgetRequest {
  /** What the model is told of a plain request on which memory could not rule in time. */
  public static final String UNHEARD =
      "Notice from the memory system: the user asks you to forget something. That is not stored yet, so do not say that it is done.\n";

  private static final int QUOTES = 3;
  private static final int QUOTE_CHARS = 120;

  private final Asker asker;
  private final String message;
  private final RequestWording wording;
  private final Outcome outcome;
  private final Preview covered;
  private final Supplier<Forgetting> withCopies;

  Ruling(
      Asker asker,
      String message,
      RequestWording wording,
      Outcome outcome,
      Preview covered,
      Supplier<Forgetting> withCopies) {
    this.withCopies = withCopies;
    this.asker = asker;
    this.message = message;
    this.wording = wording;
    this.outcome = outcome;
    this.covered = covered;
  }

  @Override
  public String id() {
    return asker.turnId();
  }

  @Override
  public Instant time() {
    return asker.time();
  }

  @Override
  public Outcome outcome() {
    return outcome;
  }

  @Override
  public Forgetting covered() {
    return withCopies.get();
  }

  @Override
  public String toString() {
    return "ForgetRequest[id=" + id() + ", outcome=" + outcome + "]";
  }

  /** Returns whether a message tells, before its request, what that is about. */
  static boolean tellsOfTopic(String message, RequestWording wording) {
    Set<Long> topic = Subjects.termsOf(wording.topic());
    String before = message.substring(0, Math.max(0, message.indexOf(wording.clauses().get(0))));
    return !topic.isEmpty() && Mentions.tellingTerms(before).containsAll(topic);
  }

  /** Returns the test for what a recall must leave out, since it is still there. */
  public Predicate<MemoryItem> pending() {
    Set<String> ids =
        covered.selection().items.values().stream()
            .filter(any -> outcome == Outcome.PENDING)
            .map(MemoryEntry::id)
            .collect(toSet());
    return memory -> ids.contains(memory.id());
  }

  /**
   * Returns what the model is told, so that it can answer truthfully. It never repeats what went.
   */
  public String note() {
    String lead = "Notice from the memory system: ";
    String stays = " Do not repeat it. What the application has set stays.\n";
    return lead
        + switch (outcome) {
          case WITHHELD ->
              "as the user asks, this is now forgotten: "
                  + extent()
                  + ". It is no longer recalled, though not erased from storage, and \"undo that\" brings it back."
                  + stays;
          case ERASED ->
              "as the user asks, this is now forgotten, and is erased for good: "
                  + extent()
                  + "."
                  + stays;
          case PENDING ->
              "the user asks you to forget something. That is not stored yet, and will be once this turn is: "
                  + extent()
                  + "."
                  + stays;
          case UNCONFIRMED ->
              "the user may be asking you to forget something, but nothing has been forgotten. If they may mean that, end your answer by asking whether you should forget it, and their yes will do it. Otherwise ignore this. It would take "
                  + named()
                  + ".\n";
          case NO_MATCH ->
              "if the user asks you to forget something, nothing that they have said matches it, so nothing has been forgotten.\n";
          case UNDONE ->
              "the user's last request to forget is undone, and what it took is remembered again.\n";
        };
  }

  /** Returns a message without the words of the request, from which no fact may be drawn. */
  public Episode beside(Episode episode) {
    return episode.with(
        wording.clauses().stream()
            .reduce(episode.text(), (text, clause) -> text.replace(clause, "")),
        episode.metadata());
  }

  /**
   * Adds the episodes of the request's own turn to a change, and returns what is shown of them.
   * They name what went, so that part is withheld from the start.
   */
  public List<Episode> store(
      OwnerState state, CommitBuilder change, List<Episode> turn, boolean hasWindow) {
    Selection selection = ownWords(turn);
    if (!selection.items.isEmpty()) {
      Erasure.withhold(state, change, selection, hasWindow);
    }
    turn.forEach(change::add);
    return turn.stream()
        .flatMap(
            one ->
                selection
                    .left(one)
                    .map(
                        left ->
                            selection.has(one)
                                ? change.add(left.at(change.nextSerial(), one.awaitsExtraction()))
                                : one)
                    .stream())
        .toList();
  }

  /** Returns what the window may keep of that turn's messages. */
  public List<WindowMessage> inWindow(List<WindowMessage> messages) {
    String left = left(message);
    if (left.equals(message)) {
      return messages;
    }
    List<WindowMessage> kept = new ArrayList<>();
    for (WindowMessage one : messages) {
      String text = requireNonNullElse(one.text(), "");
      if (one.type() == WindowMessage.Type.SYSTEM) {
        kept.add(one);
      } else if (!left.isEmpty()
          && one.callIds().isEmpty()
          && one.type() != WindowMessage.Type.TOOL) {
        kept.add(
            WindowMessage.of(
                one.type(),
                one.type() == WindowMessage.Type.USER ? masked(text) : leftOfAnswer(text)));
      }
    }
    return kept;
  }

  /** Selects, among the episodes of the request's turn, the words that name what goes. */
  Selection ownWords(List<Episode> turn) {
    return ownWords(turn, asker.hiding(message));
  }

  Selection ownWords(List<Episode> turn, Selection into) {
    String left = left(message);
    for (Episode episode : left.equals(message) ? List.<Episode>of() : turn) {
      if (left.isEmpty()) {
        into.add(List.of(episode));
      } else {
        into.mask(episode, episode.role() == Role.USER ? this::masked : this::leftOfAnswer);
      }
    }
    return into;
  }

  Selection selection() {
    return covered.selection();
  }

  /** Returns what is left of the user's words, which is empty if nothing of substance is. */
  private String left(String text) {
    if (outcome != Outcome.WITHHELD && outcome != Outcome.ERASED) {
      return text;
    }
    String left = masked(text);
    return wording.target() == Target.THIS_MESSAGE || Subjects.termsOf(left).isEmpty() ? "" : left;
  }

  /** After the request, a sentence on the topic of a fact gives its new value. */
  private String masked(String text) {
    Set<Long> topic =
        wording.target() == Target.TOPIC
            ? Subjects.termsOf(wording.topic())
            : selection().mentions.hints();
    int request = wording.clauses().stream().mapToInt(text::indexOf).max().orElse(0);
    Predicate<String> isOnTopic =
        one ->
            !Cue.ALLERGY.isIn(one)
                && !wording.clauses().stream().anyMatch(one::contains)
                && !Collections.disjoint(Mentions.tellingTerms(one), topic)
                && (text.indexOf(one) < request || covered.facts().isEmpty());
    // An allergy that is told in the same breath stays.
    String left =
        wording.clauses().stream()
            .flatMap(
                clause ->
                    Cue.ALLERGY.isIn(clause) && !selection().takesAllergy()
                        ? Subjects.clausesOf(clause).stream().filter(one -> !Cue.ALLERGY.isIn(one))
                        : Stream.of(clause))
            .reduce(Mentions.maskSentences(text, isOnTopic), Mentions::cut);
    return selection().mentions.mask(left, Role.ASSISTANT, "");
  }

  private String leftOfAnswer(String text) {
    Set<Long> lost = new HashSet<>(Subjects.termsOf(message));
    lost.removeAll(Mentions.tellingTerms(masked(message)));
    return Mentions.maskSentencesWith(selection().mentions.mask(text, Role.ASSISTANT, ""), lost);
  }

  /** Says what goes by keys, counts and days. */
  private String extent() {
    if (wording.target() == Target.THIS_MESSAGE || selection().items.isEmpty()) {
      return wording.target() == Target.THIS_MESSAGE
          ? "this message and your answer"
          : "what this message says of it";
    }
    List<EpisodicEntry> told =
        covered.episodes().stream().filter(one -> one.role() == Role.USER).toList();
    StringJoiner parts = new StringJoiner("; ");
    if (wording.target() == Target.EVERYTHING) {
      return "all that they have told you (messages: %s, facts: %s, with any allergy)"
          .formatted(told.size(), covered.facts().size());
    }
    covered.facts().stream()
        .map(fact -> fact.key().replace('_', ' '))
        .distinct()
        .limit(QUOTES)
        .forEach(key -> parts.add("the fact \"" + quote(key) + "\""));
    if (!told.isEmpty()) {
      EpisodicEntry first = told.get(0);
      parts.add(
          "what they said of it in %s message%s, %s %s"
              .formatted(
                  told.size(),
                  told.size() == 1 ? "" : "s",
                  told.size() == 1 ? "on" : "from",
                  LocalDate.ofInstant(first.time(), first.zone())));
    }
    return parts.add("every repeat of that").toString();
  }

  /** Quotes what would go, as far as this agent may see it. */
  private String named() {
    List<String> quotes =
        selection().all(Episode.class).stream()
            .filter(one -> one.role() == Role.USER && Scopes.sees(asker.scope(), one.scope()))
            .flatMap(
                one ->
                    Mentions.sentencesOf(one.text()).stream()
                        .filter(sentence -> !selection().textLeft(one).contains(sentence)))
            .limit(QUOTES + 1L)
            .map(sentence -> '"' + quote(sentence) + '"')
            .toList();
    return quotes.isEmpty() || wording.target() == Target.EVERYTHING
        ? extent()
        : quotes.stream().limit(QUOTES).collect(joining(", "))
            + (quotes.size() > QUOTES ? " and more" : "");
  }

  private static String quote(String text) {
    return Block.escape(Clip.passage(text, 0, QUOTE_CHARS));
  }
}
