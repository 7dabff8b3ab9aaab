package dev.engram4j.spring;

import static dev.engram4j.spring.CompactedMessages.SHAPE;
import static java.util.Objects.requireNonNullElse;

import dev.engram4j.spi.chat.UserWords;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.UserMessage;

/**
 * The messages that a call brought, in the parts that a window goes between.
 *
 * @param system the system messages
 * @param lead what precedes the turn: examples, or a history that the application keeps itself
 * @param current what the turn adds: the user's messages or, where the application runs tools
 *     itself, their results
 * @param prefill what follows: the opening of the answer, which is sent and not kept
 */
record Transcript(
    List<Message> system, List<Message> lead, List<Message> current, List<Message> prefill) {
  /**
   * Marks a user's message that another of the same call follows, and so was not left unanswered.
   */
  private static final String CONTINUED = "engram4j_continued";

  static Transcript of(List<Message> messages) {
    List<Message> system = messages.stream().filter(SystemMessage.class::isInstance).toList();
    List<Message> rest = messages.stream().filter(m -> !(m instanceof SystemMessage)).toList();
    int end = rest.size();
    while (end > 0 && rest.get(end - 1) instanceof AssistantMessage) {
      end--;
    }
    int start = end;
    while (start > 0
        && rest.get(start - 1).getMessageType() == rest.get(end - 1).getMessageType()) {
      start--;
    }
    return new Transcript(
        system, rest.subList(0, start), rest.subList(start, end), rest.subList(end, rest.size()));
  }

  /** Returns the tool calls and results that have followed the user's last message. */
  static List<Message> afterLastUserMessage(List<Message> messages) {
    return messages.stream()
        .skip(SHAPE.lastQuestion(messages) + 1L)
        .filter(Messages::isOfRound)
        .toList();
  }

  /** Returns the texts of the messages before the user's last, in order. */
  static Set<String> historyTexts(List<Message> messages) {
    return messages.stream()
        .limit(Math.max(0, SHAPE.lastQuestion(messages)))
        .map(Transcript::textOf)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Returns what the user says in this turn. */
  List<String> userWords() {
    return current.stream().filter(UserMessage.class::isInstance).map(Transcript::textOf).toList();
  }

  /**
   * Returns the same without the fixed text of templates.
   *
   * @param written the messages as the caller made them, before any advisor
   */
  List<UserWords> ownWords(List<String> written) {
    List<String> said = userWords();
    List<String> rendered = written.size() == said.size() ? written : said;
    return IntStream.range(0, said.size())
        .mapToObj(i -> Templates.wordsIn(said.get(i), rendered.get(i)))
        .toList();
  }

  /** Returns what the turn adds, as a window keeps it. */
  List<Message> forWindow() {
    List<Message> messages = new ArrayList<>(current);
    for (int i = 0; i < messages.size() - 1; i++) {
      if (messages.get(i) instanceof UserMessage user) {
        Map<String, Object> metadata = new HashMap<>(user.getMetadata());
        metadata.put(CONTINUED, true);
        messages.set(i, user.mutate().metadata(metadata).build());
      }
    }
    return messages;
  }

  boolean hasQuestion() {
    return !userWords().isEmpty() || SHAPE.lastQuestion(lead) >= 0;
  }

  /** Returns the words that this turn answers, even if an earlier call first brought them. */
  String question(List<UserWords> words) {
    int earlier = SHAPE.lastQuestion(lead);
    return words.isEmpty() && earlier >= 0
        ? textOf(lead.get(earlier))
        : words.stream().map(UserWords::text).collect(Collectors.joining("\n"));
  }

  /**
   * Returns the prompt's messages with a stored window in its place, unless they bring it along.
   */
  List<Message> with(List<WindowMessage> stored) {
    List<Message> window = MessageCodec.decode(stored);
    List<Message> messages = new ArrayList<>(system);
    if (system.isEmpty()) {
      window.stream().filter(SystemMessage.class::isInstance).forEach(messages::add);
    }
    int resumed = resumedAt(window);
    // A later round of the application's own tool loop brings its turn, but not those before it.
    int turn = resumed < 0 ? lead.size() : SHAPE.lastQuestion(lead);
    List<Message> examples = lead.subList(0, turn);
    List<Message> rounds = lead.subList(turn, lead.size());
    List<Message> earlier = resumed < 0 ? window : window.subList(0, resumed);
    messages.addAll(examples);
    if (Collections.disjoint(exchanges(examples), exchanges(earlier))) {
      messages.addAll(repair(earlier, rounds.isEmpty() ? current : rounds));
    }
    messages.addAll(rounds);
    messages.addAll(current);
    messages.addAll(prefill);
    return messages;
  }

  /** Returns where a window has the turn that these tool results continue, or -1. */
  private int resumedAt(List<Message> window) {
    int asked = SHAPE.lastQuestion(lead);
    if (!userWords().isEmpty() || asked < 0 || asked == lead.size() - 1) {
      return -1;
    }
    List<String> calls = MessageCodec.outline(lead.get(asked + 1)).callIds();
    int question = SHAPE.lastQuestion(window);
    boolean isSame =
        question >= 0
            && question < window.size() - 1
            && !calls.isEmpty()
            && MessageCodec.outline(window.get(question + 1)).callIds().equals(calls);
    return isSame ? question : -1;
  }

  /**
   * Rids a prompt of what a failed turn left in another advisor's window. That advisor saves the
   * question before the model is called, and so repeats it on every retry.
   */
  List<Message> repairHistory(List<Message> messages) {
    int turn = SHAPE.lastQuestion(messages) + 1 - Math.max(1, userWords().size());
    if (turn <= 0) {
      return messages;
    }
    List<Message> history = messages.subList(0, turn);
    List<Message> rest = messages.subList(turn, messages.size());
    return Stream.of(
            history.stream().filter(SystemMessage.class::isInstance).toList(),
            repair(history, rest),
            rest)
        .flatMap(List::stream)
        .toList();
  }

  /** Returns those of a history's messages, less system messages, that can precede {@code next}. */
  private static List<Message> repair(List<Message> history, List<Message> next) {
    IdentityHashMap<WindowMessage, List<Message>> originals = new IdentityHashMap<>();
    List<WindowMessage> outlines = new ArrayList<>();
    List<Message> group = new ArrayList<>();
    for (Message message : history) {
      if (!(message instanceof SystemMessage)) {
        group.add(message);
        if (!message.getMetadata().containsKey(CONTINUED)) {
          WindowMessage outline = MessageCodec.outline(message);
          originals.put(outline, List.copyOf(group));
          outlines.add(outline);
          group.clear();
        }
      }
    }
    next.stream().limit(1).map(MessageCodec::outline).forEach(outlines::add);
    return WindowRules.repair(outlines).stream()
        .flatMap(outline -> originals.getOrDefault(outline, List.of()).stream())
        .toList();
  }

  /** Returns each pair of adjacent messages. Two histories that share a pair are the same one. */
  private static Set<List<WindowMessage>> exchanges(List<Message> messages) {
    List<WindowMessage> outlines = messages.stream().map(MessageCodec::outline).toList();
    return IntStream.range(1, outlines.size())
        .mapToObj(i -> outlines.subList(i - 1, i + 1))
        .collect(Collectors.toSet());
  }

  private static String textOf(Message message) {
    return requireNonNullElse(message.getText(), "");
  }
}
