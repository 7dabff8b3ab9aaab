package dev.engram4j.benchmarks.recall;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Engram;
import dev.engram4j.ForgetRequest;
import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Plays requests to forget, and sentences that only look like one. Each line of the file has
 * earlier turns ({@code said}), the {@code message}, the assistant's {@code answer}, the user's
 * {@code next} message, and the words that must be {@code gone} and that must stay ({@code stays}).
 */
public final class ForgettingBenchmark {
  private final Engram memory;
  private int turns;

  private ForgettingBenchmark(Engram memory) {
    this.memory = memory;
  }

  public static void main(String[] arguments) {
    if (arguments.length != 1) {
      throw new IllegalArgumentException("usage: bin/benchmark forgetting FILE");
    }
    List<JsonNode> cases = JsonLines.read(Path.of(arguments[0]));
    Map<Boolean, List<JsonNode>> byIsRequest =
        cases.stream().collect(groupingBy(one -> one.path("kind").asText().equals("request")));
    List<JsonNode> requests = byIsRequest.getOrDefault(true, List.of());
    List<JsonNode> others = byIsRequest.getOrDefault(false, List.of());
    try (Engram memory = Engram.builder().inMemory().turnDeadline(Duration.ofMinutes(1)).build()) {
      var player = new ForgettingBenchmark(memory);
      System.out.printf(
          "Of %d requests, %d work with the case's own question and yes, and %d if the assistant asks only when told to.%n",
          requests.size(),
          requests.stream().filter(one -> player.works(one, true)).count(),
          requests.stream().filter(one -> player.works(one, false)).count());
      System.out.printf(
          "Of %d look-alikes, %d change something.%n",
          others.size(),
          others.stream()
              .filter(one -> !memory.forgetRequests(player.play(one, true)).isEmpty())
              .count());
    }
  }

  private boolean works(JsonNode request, boolean isScripted) {
    MemoryScope user = play(request, isScripted);
    String shown =
        ((Engine) memory)
            .owners()
            .read(
                user,
                state ->
                    Stream.concat(
                            state.episodes().bySerial().values().stream().map(Episode::text),
                            state.facts().lives().stream().map(life -> life.fact().text()))
                        .collect(joining("\n")));
    String windows =
        Stream.of("first", "second")
            .map(id -> memory.chat().windows().read(user.conversation(id)))
            .toList()
            .toString();
    return request
            .path("gone")
            .valueStream()
            .map(JsonNode::asText)
            .noneMatch((shown + windows)::contains)
        && request.path("stays").valueStream().map(JsonNode::asText).allMatch(shown::contains);
  }

  /** Plays a case for a new user, with its own answer and yes or else with a bare one. */
  private MemoryScope play(JsonNode one, boolean isScripted) {
    MemoryScope user = MemoryScope.user("user-" + turns);
    for (JsonNode turn : one.path("said")) {
      say(user.conversation("first"), turn.path(0).asText(), any -> turn.path(1).asText());
    }
    MemoryScope chat = user.conversation(one.path("sameChat").asBoolean() ? "first" : "second");
    say(
        chat,
        one.path("message").asText(),
        outcome -> {
          if (outcome == Outcome.WITHHELD) {
            return "Done.";
          } else if (isScripted) {
            return one.path("answer").asText();
          }
          return outcome == Outcome.UNCONFIRMED ? "Shall I forget that?" : "I see.";
        });
    if (memory.forgetRequests(user).isEmpty()) {
      say(chat, isScripted ? one.path("next").asText() : "Yes.", any -> "All right.");
    }
    return user;
  }

  private void say(MemoryScope chat, String message, Function<Outcome, String> model) {
    ChatTurn turn =
        memory
            .chat()
            .openTurn(
                chat, "turn-" + turns++, "benchmark", Query.of(message), WindowLimit.defaults());
    turn.userSaid(message, null);
    turn.begin(Set.of());
    String answer =
        model.apply(
            turn.recollection()
                .flatMap(Recollection::forgetRequest)
                .map(ForgetRequest::outcome)
                .orElse(Outcome.NO_MATCH));
    turn.complete(
        answer,
        List.of(
            WindowMessage.of(WindowMessage.Type.USER, message),
            WindowMessage.of(WindowMessage.Type.ASSISTANT, answer)));
    memory.flush();
  }
}
