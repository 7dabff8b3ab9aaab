package dev.engram4j.durability;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one owner's memory should hold, as plain lists in order of conversation and of key. Every
 * change returns a new model.
 */
record Model(
    List<Message> episodes, List<Message> window, List<Value> facts, Set<String> requests) {
  static final Model EMPTY = new Model(List.of(), List.of(), List.of(), Set.of());
  static final int WINDOW_SIZE = 4;

  /**
   * A message. Retention may take it from the time {@code expires}.
   *
   * @param request the id of the request that withholds it, or empty
   */
  record Message(
      String id, String turn, String conversation, String text, Instant expires, String request) {
    Message(String id, String turn, String conversation, String text, Instant expires) {
      this(id, turn, conversation, text, expires, "");
    }

    Message withheldBy(String other) {
      return new Message(id, turn, conversation, text, expires, other);
    }

    boolean isWithheld() {
      return !request.isEmpty();
    }

    boolean isOfSameTurn(Message other) {
      return turn.equals(other.turn) && conversation.equals(other.conversation);
    }
  }

  record Value(String key, String value, boolean isCurrent) {}

  Model {
    episodes = episodes.stream().sorted(comparing(Message::conversation)).toList();
    window = window.stream().sorted(comparing(Message::conversation)).toList();
    facts = facts.stream().sorted(comparing(Value::key)).toList();
  }

  Model record(Message question, Message answer) {
    if (episodes.stream().anyMatch(question::isOfSameTurn)) {
      return this;
    }
    List<Message> said = List.of(question, answer);
    List<Message> recent = plus(window, said);
    List<Message> here =
        recent.stream().filter(m -> m.conversation.equals(question.conversation)).toList();
    recent.removeAll(here.subList(0, Math.max(0, here.size() - WINDOW_SIZE)));
    return new Model(plus(episodes, said), recent, facts, requests);
  }

  /** A request's own turn names what went, so it is withheld too and never enters the window. */
  Model recordWithheld(List<Message> turn) {
    String id = turn.get(0).turn;
    return episodes.stream().anyMatch(turn.get(0)::isOfSameTurn)
        ? this
        : new Model(
            plus(episodes, turn.stream().map(m -> m.withheldBy(id)).toList()),
            window,
            facts,
            withRequest(id));
  }

  /** Withholds the turns of some messages, unless none of those is shown. */
  Model withhold(String request, Predicate<Message> meant) {
    List<Message> named = shown().stream().filter(meant).toList();
    Predicate<Message> goes = m -> !m.isWithheld() && named.stream().anyMatch(m::isOfSameTurn);
    return named.isEmpty()
        ? this
        : new Model(
            episodes.stream().map(m -> goes.test(m) ? m.withheldBy(request) : m).toList(),
            erase(goes).window,
            facts,
            withRequest(request));
  }

  /** The messages are recalled again, but do not return to their windows. */
  Model undo(String request) {
    return new Model(
        episodes.stream().map(m -> m.request.equals(request) ? m.withheldBy("") : m).toList(),
        window,
        facts,
        requests.stream().filter(other -> !other.equals(request)).collect(toSet()));
  }

  boolean isWithholding(String request) {
    return requests.contains(request);
  }

  boolean has(Message message) {
    return episodes.stream().anyMatch(m -> m.id.equals(message.id));
  }

  List<Message> shown() {
    return episodes.stream().filter(m -> !m.isWithheld()).toList();
  }

  List<Message> withheld() {
    return episodes.stream().filter(Message::isWithheld).toList();
  }

  /** The old text's answer goes, and its turn leaves the window. */
  Model correct(String id, String text) {
    Model without = eraseWithAnswer(id);
    return new Model(
        episodes.stream()
            .filter(m -> m.id.equals(id) || without.episodes.contains(m))
            .map(
                m -> m.id.equals(id) ? new Message(id, m.turn, m.conversation, text, m.expires) : m)
            .toList(),
        without.window,
        facts,
        requests);
  }

  Model eraseWithAnswer(String id) {
    List<Message> questions =
        episodes.stream().filter(m -> m.id.equals(id) && id.startsWith("q")).toList();
    return erase(m -> m.id.equals(id) || questions.stream().anyMatch(m::isOfSameTurn));
  }

  /** An erased episode takes its whole turn out of the window. */
  Model erase(Predicate<Message> doomed) {
    List<Message> gone = episodes.stream().filter(doomed).toList();
    return new Model(
        episodes.stream().filter(doomed.negate()).toList(),
        window.stream().filter(m -> gone.stream().noneMatch(m::isOfSameTurn)).toList(),
        facts,
        requests);
  }

  /** Lets those messages go that retention may take by now, and that are not in what was seen. */
  Model expire(Instant now, Model seen) {
    return erase(
        m ->
            m.expires.isBefore(now)
                && !m.isWithheld()
                && seen.episodes.stream().noneMatch(kept -> kept.id.equals(m.id)));
  }

  Model put(String key, String value) {
    return new Model(
        episodes,
        window,
        plus(
            facts.stream()
                .map(v -> v.key.equals(key) ? new Value(key, v.value, false) : v)
                .toList(),
            List.of(new Value(key, value, true))),
        requests);
  }

  Model eraseValue(String value) {
    return new Model(
        episodes, window, facts.stream().filter(v -> !v.value.equals(value)).toList(), requests);
  }

  /** Returns every text and value that the store may hold, except the words that users repeat. */
  List<String> texts() {
    return Stream.concat(episodes.stream().map(Message::text), facts.stream().map(Value::value))
        .filter(text -> text.contains("WORD"))
        .toList();
  }

  private Set<String> withRequest(String request) {
    return Stream.concat(requests.stream(), Stream.of(request)).collect(toSet());
  }

  private static <T> List<T> plus(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
