package dev.engram4j.durability;

import static java.util.stream.Collectors.joining;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Operations.Operation;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Makes up users' requests to forget. Each is two commits: the withholding, and then its turn. */
final class RequestOperations {
  private static final String TOPIC = "zor";

  /** The same words twice in a row would be one request. */
  private static final List<String> YESES = List.of("Yes.", "Yes!", "yes", "Yes please.", "YES");

  private final Random random;
  private final Set<String> askedAbout = new HashSet<>();
  private int turns;
  private int yeses;

  RequestOperations(Random random) {
    this.random = random;
  }

  /** Returns a word by which a request can name a message without repeating all of it. */
  static String topic(int number) {
    return String.valueOf(number)
        .chars()
        .mapToObj(digit -> "bcdfgklmnp".charAt(digit - '0') + "u")
        .collect(joining("", TOPIC, "x"));
  }

  /** Asks, in any conversation and so under any agent, to forget one message. */
  Optional<Operation> plain(MemoryScope owner, Model model) {
    List<String> topics =
        model.shown().stream()
            .filter(m -> m.text().startsWith(TOPIC))
            .map(m -> m.text().substring(0, m.text().indexOf(' ') + 1))
            .filter(topic -> !askedAbout.contains(topic))
            .toList();
    if (topics.isEmpty()) {
      return Optional.empty();
    }
    String topic = topics.get(random.nextInt(topics.size()));
    askedAbout.add(topic);
    List<Message> turn = turn(owner, "Please forget what I said about " + topic.strip() + ".", "");
    String id = turn.get(0).turn();
    return Optional.of(
        request(owner, turn, m -> m.withhold(id, one -> one.text().startsWith(topic))));
  }

  /** Returns a request for everything, with the assistant's question. It changes nothing. */
  List<Message> askForEverything(MemoryScope owner) {
    return turn(owner, "Forget everything you know about me.", ". Shall I forget everything?");
  }

  Operation record(MemoryScope owner, List<Message> turn) {
    return new Operation(
        "record " + name(turn),
        at -> send(at, owner, turn, false),
        m -> m.record(turn.get(0), turn.get(1)));
  }

  /**
   * Says yes to that question, which takes all that was there then and empties the windows.
   *
   * @param waits whether the yes is stored late, so that later messages do not come before it
   */
  Operation yes(MemoryScope owner, List<Message> asking, Model then, boolean waits) {
    String conversation = asking.get(0).conversation();
    List<Message> turn = turnIn(conversation, YESES.get(yeses++ % YESES.size()), "");
    UnaryOperator<Model> withholding =
        m -> {
          List<Message> here =
              m.episodes().stream()
                  .filter(one -> one.conversation().equals(conversation))
                  .filter(one -> !waits || then.has(one))
                  .toList();
          return here.subList(Math.max(0, here.size() - 2), here.size()).equals(asking)
                  && m.shown().stream().anyMatch(one -> then.has(one) && !asking.contains(one))
              ? m.withhold(turn.get(0).turn(), then::has)
              : m;
        };
    return request(owner, turn, withholding);
  }

  Operation undo(MemoryScope owner, String request) {
    return new Operation(
        "undo " + request, at -> at.memory.undoForgetRequest(owner, request), m -> m.undo(request));
  }

  /** A turn that reads its owner first is ruled on then, and else only when it is stored. */
  private Operation request(MemoryScope owner, List<Message> turn, UnaryOperator<Model> takes) {
    boolean reads = random.nextBoolean();
    String id = turn.get(0).turn();
    UnaryOperator<Model> ruling =
        m ->
            m.isWithholding(id)
                    || (!reads && m.episodes().stream().anyMatch(turn.get(0)::isOfSameTurn))
                ? m
                : takes.apply(m);
    Effect whole =
        (before, meanwhile) -> {
          Model ruled = ruling.apply(before);
          Model later = meanwhile.apply(ruled);
          return ruled.isWithholding(id)
              ? later.recordWithheld(turn)
              : later.record(turn.get(0), turn.get(1));
        };
    return new Operation(
        (reads ? "request after a read " : "request ") + name(turn),
        at -> send(at, owner, turn, reads),
        whole,
        List.of(Effect.NONE, Effect.of(ruling)));
  }

  private static void send(
      Cluster.Instance at, MemoryScope owner, List<Message> turn, boolean reads) {
    Message question = turn.get(0);
    Message answer = turn.get(1);
    boolean wasStopped =
        at.chat(
                Observations.scope(owner, question.conversation()),
                question.turn(),
                EpisodeDraft.user(question.text()).id(question.id()).importance(0.5),
                EpisodeDraft.assistant(answer.text()).id(answer.id()).importance(0.5),
                reads)
            .filter(stored -> stored.episodes().isEmpty())
            .isPresent();
    if (wasStopped) {
      // An erasure has overtaken the turn, which leaves what a failure does.
      throw Fixtures.fault();
    }
  }

  private List<Message> turn(MemoryScope owner, String words, String ending) {
    return turnIn(Observations.anyConversation(owner, random), words, ending);
  }

  private List<Message> turnIn(String conversation, String words, String ending) {
    String id = "r" + ++turns;
    return List.of(
        new Message("q" + id, id, conversation, words, Instant.MAX),
        new Message("a" + id, id, conversation, "WORD0" + turns + "Xa" + ending, Instant.MAX));
  }

  private static String name(List<Message> turn) {
    Message question = turn.get(0);
    return "%s in %s as %s / %s"
        .formatted(question.turn(), question.conversation(), question.text(), turn.get(1).text());
  }
}
