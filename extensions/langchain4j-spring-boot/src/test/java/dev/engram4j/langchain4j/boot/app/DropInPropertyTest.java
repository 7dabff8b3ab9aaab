package dev.engram4j.langchain4j.boot.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.MemoryScope;
import dev.engram4j.spi.Embedder;
import dev.engram4j.testing.CachedMiniLm;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.service.memory.ChatMemoryAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Flux;

/**
 * Runs the same generated calls in an application without memory and with it. Every message and
 * every answer has a mark of its own, so a prompt shows whose text it holds.
 */
class DropInPropertyTest {
  private static final Pattern MARK = Pattern.compile("(?i)mark(\\d+)");
  private static final int STEPS = 150;
  private static final String NOBODY = "";

  enum Service {
    PLAIN_CLIENT,
    STREAMING_CLIENT,
    ASSISTANT,
    TICKETS;

    /** The two clients share one chat memory. */
    Service memory() {
      return this == STREAMING_CLIENT ? PLAIN_CLIENT : this;
    }
  }

  record Step(
      int number,
      Service service,
      String user,
      String login,
      String id,
      boolean onOtherThread,
      boolean clears) {
    static Step of(int number, Random random) {
      return new Step(
          number,
          pick(random, Service.values()),
          pick(random, NOBODY, NOBODY, NOBODY, "ann", "bob"),
          pick(random, NOBODY, "ann", "bob", "desk"),
          pick(random, "main", "42"),
          random.nextInt(6) == 0,
          random.nextInt(7) == 0);
    }

    /** A thread of the application's own has no security context. */
    String principal() {
      return onOtherThread ? NOBODY : login;
    }

    String namedUser(boolean loginsAreUsers) {
      return user.isEmpty() && loginsAreUsers ? principal() : user;
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
      return choices[random.nextInt(choices.length)];
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1, false, false",
    "2, true, false",
    "3, false, true",
    "4, true, true",
    "5, false, false",
    "6, false, true",
    "7, true, false",
    "8, true, true"
  })
  void noPromptGainsTextUnlessItsCallNamedThatUser(
      int seed, boolean loginsAreUsers, boolean keepsOwnWindows) {
    Random random = new Random(seed);
    List<Step> steps = IntStream.range(0, STEPS).mapToObj(i -> Step.of(i, random)).toList();

    List<Set<Integer>> without = run(steps, true, 1_000, "engram4j.enabled=false");
    List<Set<Integer>> with =
        run(steps, keepsOwnWindows, 4, "engram4j.users-from-security=" + loginsAreUsers);

    int remembered = 0;
    for (Step step : steps) {
      String user = step.namedUser(loginsAreUsers);
      for (int mark : with.get(step.number())) {
        Step source = steps.get(mark);
        boolean isThatUsers = !user.isEmpty() && user.equals(source.namedUser(loginsAreUsers));
        remembered += isThatUsers && !source.id().equals(step.id()) ? 1 : 0;
        assertThat(isThatUsers || without.get(step.number()).contains(mark))
            .as("%s was sent the text of %s", step, source)
            .isTrue();
      }
    }
    assertThat(remembered).as("texts that came from a user's other conversation").isGreaterThan(20);
  }

  /** Returns the marks in each step's prompt. */
  private static List<Set<Integer>> run(
      List<Step> steps, boolean withOwnWindows, int window, String setting) {
    ScriptedModel model = new ScriptedModel();
    Echo springModel = new Echo();
    ApplicationContextRunner app =
        new ApplicationContextRunner()
            .withUserConfiguration(Application.class)
            .withBean(ScriptedModel.class, () -> model)
            .withBean(ChatModel.class, () -> springModel)
            .withBean(Embedder.class, () -> CachedMiniLm.INSTANCE)
            .withPropertyValues(
                setting,
                "engram4j.in-memory=true",
                "engram4j.turn-deadline=60s",
                "engram4j.fail-turns=true",
                "engram4j.window-size=" + window);
    if (withOwnWindows) {
      app =
          app.withBean(
                  ChatMemoryProvider.class,
                  () -> id -> MessageWindowChatMemory.withMaxMessages(window))
              .withBean(
                  ChatMemory.class,
                  () ->
                      org.springframework.ai.chat.memory.MessageWindowChatMemory.builder()
                          .maxMessages(window)
                          .build());
    }
    List<Set<Integer>> marks = new ArrayList<>();
    app.run(
        context -> {
          for (Step step : steps) {
            Executor thread =
                step.onOtherThread() ? task -> new Thread(task).start() : Runnable::run;
            SecurityContextHolder.getContext()
                .setAuthentication(
                    step.login().isEmpty()
                        ? new AnonymousAuthenticationToken(
                            "key", "anonymousUser", AuthorityUtils.createAuthorityList("ANONYMOUS"))
                        : new TestingAuthenticationToken(step.login(), "", "ROLE_USER"));
            String prompt =
                CompletableFuture.supplyAsync(() -> take(step, context, model, springModel), thread)
                    .join();
            marks.add(
                MARK.matcher(prompt)
                    .results()
                    .map(found -> Integer.valueOf(found.group(1)))
                    .collect(Collectors.toSet()));
          }
          SecurityContextHolder.clearContext();
        });
    return marks;
  }

  /** Returns what the model was sent. */
  private static String take(
      Step step, ApplicationContext context, ScriptedModel model, Echo springModel) {
    String text = "I'm allergic to mark" + step.number() + ". What else can't I eat?";
    String answer = "Avoid mark" + step.number() + ".";
    if (step.service().memory() == Service.PLAIN_CLIENT) {
      ChatMemory windows = context.getBean(ChatMemory.class);
      if (step.clears()) {
        windows.clear(step.id());
        return "";
      }
      springModel.answer = answer;
      ChatClient.ChatClientRequestSpec call =
          context
              .getBean(ChatClient.Builder.class)
              .build()
              .prompt(text)
              .advisors(MessageChatMemoryAdvisor.builder(windows).build())
              .advisors(
                  a ->
                      a.param("chat_memory_conversation_id", step.id())
                          .param("engram4j_user_id", step.user()));
      String delivered =
          step.service() == Service.PLAIN_CLIENT
              ? call.call().content()
              : call.stream().content().blockLast();
      assertThat(delivered).isEqualTo(answer);
      return springModel.prompt;
    }
    Object id =
        step.user().isEmpty() ? step.id() : MemoryScope.user(step.user()).conversation(step.id());
    Assistant assistant = context.getBean(Assistant.class);
    Tickets tickets = context.getBean(Tickets.class);
    if (step.clears()) {
      ChatMemoryAccess access = step.service() == Service.ASSISTANT ? assistant : tickets;
      if (step.number() % 2 == 0) {
        access.evictChatMemory(id);
      } else {
        Optional.ofNullable(access.getChatMemory(id)).ifPresent(held -> held.clear());
      }
      return "";
    }
    model.willSay(answer);
    assertThat(
            step.service() == Service.ASSISTANT ? assistant.chat(id, text) : tickets.chat(id, text))
        .isEqualTo(answer);
    return model.lastPrompt();
  }

  private static final class Echo implements ChatModel {
    volatile String answer;
    volatile String prompt;

    @Override
    public ChatResponse call(Prompt sent) {
      prompt = sent.getContents();
      return new ChatResponse(List.of(new Generation(new AssistantMessage(answer))));
    }

    @Override
    public Flux<ChatResponse> stream(Prompt sent) {
      return Flux.just(call(sent));
    }
  }
}
