package dev.engram4j.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Turn;
import dev.engram4j.durability.Cluster.Instance;
import dev.engram4j.durability.Model.Message;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Makes up what an application might do to an owner, each with its effect on the {@link Model}. */
final class Operations {
  /**
   * Something to do on an instance.
   *
   * @param cutShort what a failure may leave, besides the whole effect
   */
  record Operation(String name, Consumer<Instance> action, Effect effect, List<Effect> cutShort) {
    Operation(String name, Consumer<Instance> action, UnaryOperator<Model> change) {
      this(name, action, Effect.of(change), List.of(Effect.NONE));
    }

    boolean isWrite() {
      return name.startsWith("record") || name.startsWith("put") || name.startsWith("request");
    }
  }

  static final Operation BACKGROUND =
      new Operation("background work", Operations::work, UnaryOperator.identity());

  final RequestOperations requests;
  private final Random random;
  private final Clock clock;
  private final Map<MemoryScope, Operation> failedTurns = new HashMap<>();
  private int words;

  Operations(Random random, Clock clock) {
    this.random = random;
    this.clock = clock;
    this.requests = new RequestOperations(random);
  }

  /** Has a turn that failed sent again some time, with the same key. */
  void failed(MemoryScope owner, Operation operation) {
    if (operation.name().startsWith("record") || operation.name().contains("Please forget")) {
      failedTurns.put(owner, operation);
    }
  }

  /**
   * The model knows a message by its id, so it cannot tell one that is sent again from the first.
   */
  void giveUpFailedTurn(MemoryScope owner) {
    failedTurns.remove(owner);
  }

  /** A visitor has a conversation and a key of its own name, so that a merge only adds them. */
  Operation next(MemoryScope owner, Model model) {
    boolean isVisitor = owner.ownerKind() == MemoryScope.OwnerKind.VISITOR;
    String word = newWord();
    int choice = random.nextInt(100);
    if (choice < 25 && !isVisitor) {
      return BACKGROUND;
    }
    if (choice >= 25 && choice < 37) {
      String key = isVisitor ? owner.ownerId() : "k" + random.nextInt(2);
      return new Operation(
          "put " + key + " " + word,
          at -> at.memory.facts(owner).put(key, word),
          m -> m.put(key, word));
    }
    if (choice >= 37 && choice < 42 && !model.facts().isEmpty()) {
      String value = pick(model.facts()).value();
      return new Operation(
          "erase " + value,
          at ->
              at.memory.facts(owner).history().stream()
                  .filter(fact -> fact.value().equals(value))
                  .forEach(fact -> at.memory.erase(owner, fact.id())),
          m -> m.eraseValue(value));
    }
    if (choice >= 42 && choice < 44) {
      return new Operation("erase the owner", at -> at.memory.eraseOwner(owner), m -> Model.EMPTY);
    }
    if (choice >= 44 && choice < 65 && !model.episodes().isEmpty()) {
      return change(owner, pick(model.episodes()), word);
    }
    if (choice >= 65 && choice < 69 && !model.requests().isEmpty()) {
      return requests.undo(owner, pick(model.requests().stream().sorted().toList()));
    }
    return Optional.ofNullable(failedTurns.remove(owner))
        .or(() -> random.nextInt(4) == 0 ? requests.plain(owner, model) : Optional.empty())
        .orElseGet(() -> turn(owner, word, model));
  }

  /** Returns a call of the API, which is no turn and concerns a message if there is one. */
  Operation call(MemoryScope owner, Model model) {
    String word = newWord();
    return model.episodes().isEmpty()
        ? new Operation(
            "put k0 " + word, at -> at.memory.facts(owner).put("k0", word), m -> m.put("k0", word))
        : change(owner, pick(model.episodes()), word);
  }

  Operation turn(MemoryScope owner, Model model) {
    return turn(owner, newWord(), model);
  }

  /** Capitals, so that no random id in the store can contain it. */
  private String newWord() {
    return "WORD" + ++words + "X";
  }

  /** An agent often takes a key that the other agent has used. */
  private Operation turn(MemoryScope owner, String word, Model model) {
    String conversation = Observations.anyConversation(owner, random);
    MemoryScope scope = Observations.scope(owner, conversation);
    String turn =
        model.episodes().stream()
            .filter(m -> scope.agent().isPresent() && !m.conversation().equals(conversation))
            .map(Message::turn)
            .filter(key -> key.startsWith("t") && random.nextInt(4) == 0)
            .findFirst()
            .orElse("t" + words);
    boolean isFleeting = owner.ownerKind() == MemoryScope.OwnerKind.USER && random.nextInt(3) == 0;
    Instant now = clock.instant();
    var question =
        new Message(
            "q" + words,
            turn,
            conversation,
            RequestOperations.topic(words) + " " + word + "q",
            Instant.MAX);
    var answer =
        new Message(
            "a" + words,
            turn,
            conversation,
            word + "a",
            isFleeting ? now.plus(Cluster.RETENTION) : Instant.MAX);
    EpisodeDraft asked = EpisodeDraft.user(question.text()).id(question.id()).importance(0.5);
    EpisodeDraft answered =
        EpisodeDraft.assistant(answer.text())
            .id(answer.id())
            .time(now)
            .importance(isFleeting ? Observations.FLEETING : 0.5);
    return new Operation(
        "record " + turn + " in " + conversation + " as " + word,
        at ->
            assertThat(at.chat(scope, turn, asked, answered, at.queuesTurns).isPresent())
                .isNotEqualTo(at.queuesTurns),
        m -> m.record(question, answer));
  }

  private Operation change(MemoryScope owner, Message target, String word) {
    MemoryScope scope = Observations.scope(owner, target.conversation());
    return switch (random.nextInt(7)) {
      case 0, 1 ->
          new Operation(
              "erase " + target.id(),
              at -> at.memory.erase(scope, target.id()),
              m -> m.eraseWithAnswer(target.id()));
      case 2 ->
          new Operation(
              "retract " + target.turn() + " in " + target.conversation(),
              at ->
                  at.memory
                      .episodes(scope)
                      .turn(target.turn())
                      .filter(turn -> turn.episodes().get(0).scope().equals(scope))
                      .ifPresent(Turn::retract),
              m -> m.erase(target::isOfSameTurn));
      case 3 ->
          new Operation(
              "erase " + target.conversation(),
              at -> at.memory.eraseConversation(scope),
              m -> m.erase(episode -> episode.conversation().equals(target.conversation())));
      default ->
          new Operation(
              "correct " + target.id() + " to " + word,
              at -> {
                try {
                  at.memory.episodes(scope).correct(target.id(), word);
                } catch (IllegalArgumentException erasedMeanwhile) {
                  assertThat(erasedMeanwhile).hasMessageContaining("No episode");
                }
              },
              m -> m.correct(target.id(), word));
    };
  }

  private static void work(Instance at) {
    for (Runnable next = at.background.poll(); next != null; next = at.background.poll()) {
      next.run();
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
