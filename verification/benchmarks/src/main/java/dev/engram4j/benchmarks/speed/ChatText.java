package dev.engram4j.benchmarks.speed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Real chat text from the recall sets, in a fixed random order. Nine conversations in ten fill the
 * stores. The tenth, with the sets' questions, is what the timed turns say.
 */
final class ChatText {
  /** Such a message fits the 128 tokens after which the stock embedder stops reading. */
  private static final int SHORT_CHARS = 300;

  record Message(Role role, String text) {}

  record Exchange(String question, String answer) {}

  private final List<Message> stored = new ArrayList<>();
  private final List<String> questions;
  private final List<String> answers = new ArrayList<>();

  ChatText(Path data) throws IOException {
    Map<List<String>, List<Message>> conversations = new LinkedHashMap<>();
    Set<String> asked = new LinkedHashSet<>();
    try (Stream<Path> sets = Files.list(data.resolve("recall"))) {
      for (Path set : sets.filter(Files::isDirectory).sorted().toList()) {
        read(set.resolve("questions.jsonl"), line -> asked.add(line.path("text").asText()));
        read(
            set.resolve("history.jsonl"),
            line ->
                conversations
                    .computeIfAbsent(conversation(set, line), id -> new ArrayList<>())
                    .add(message(line)));
      }
    }
    List<List<Message>> shuffled = new ArrayList<>(conversations.values());
    Collections.shuffle(shuffled, new Random(1));
    int heldOut = shuffled.size() / 10;
    shuffled.subList(heldOut, shuffled.size()).forEach(stored::addAll);
    for (Message message : shuffled.subList(0, heldOut).stream().flatMap(List::stream).toList()) {
      (message.role() == Role.USER ? asked : answers).add(message.text());
    }
    stored.forEach(message -> asked.remove(message.text()));
    questions = new ArrayList<>(asked.stream().filter(ChatText::isShort).toList());
    Collections.shuffle(questions, new Random(2));
  }

  /** Returns consecutive messages to store, going round again once all are used. */
  List<Message> messages(int skip, int count) {
    return IntStream.range(skip, skip + count)
        .mapToObj(i -> stored.get(i % stored.size()))
        .toList();
  }

  /** Returns the messages of so many turns, which repeat after some. */
  List<Message> turns(int count, int distinct) {
    return IntStream.range(0, count)
        .mapToObj(turn -> exchange(turn % distinct))
        .flatMap(
            turn ->
                Stream.of(
                    new Message(Role.USER, turn.question()),
                    new Message(Role.ASSISTANT, turn.answer())))
        .toList();
  }

  /** Returns short messages of users, which repeat only once all are used. */
  List<Message> shortMessages(int count) {
    List<Message> all =
        stored.stream().filter(m -> m.role() == Role.USER && isShort(m.text())).distinct().toList();
    return IntStream.range(0, count).mapToObj(i -> all.get(i % all.size())).toList();
  }

  /** Returns exchanges whose questions are short, all different and in no store. */
  List<Exchange> exchanges(int count) {
    if (count > questions.size()) {
      throw new IllegalArgumentException(
          "This needs %d questions and the data has %d. Lower --samples."
              .formatted(count, questions.size()));
    }
    return IntStream.range(0, count).mapToObj(this::exchange).toList();
  }

  /** Returns any of those exchanges, going round again once all are used. */
  Exchange exchange(int index) {
    return new Exchange(
        questions.get(index % questions.size()), answers.get(index % answers.size()));
  }

  private static boolean isShort(String text) {
    return text.length() <= SHORT_CHARS;
  }

  private static List<String> conversation(Path set, JsonNode line) {
    return List.of(set.toString(), line.path("user").asText(), line.path("conversation").asText());
  }

  private static Message message(JsonNode line) {
    Role role = line.path("role").asText().equals("assistant") ? Role.ASSISTANT : Role.USER;
    return new Message(role, line.path("text").asText());
  }

  private static void read(Path file, Consumer<JsonNode> action) throws IOException {
    try (MappingIterator<JsonNode> lines =
        new ObjectMapper().readerFor(JsonNode.class).readValues(file.toFile())) {
      while (lines.hasNextValue()) {
        JsonNode line = lines.nextValue();
        // The stock embedder throws on text without a token.
        if (line.path("text").asText().chars().anyMatch(Character::isLetterOrDigit)) {
          action.accept(line);
        }
      }
    }
  }
}
