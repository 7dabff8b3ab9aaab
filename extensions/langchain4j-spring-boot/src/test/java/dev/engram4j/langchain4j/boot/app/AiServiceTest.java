package dev.engram4j.langchain4j.boot.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.boot.EngramCustomizer;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.engram4j.langchain4j.boot.LongTermMemoryCustomizer;
import dev.engram4j.langchain4j.boot.ScopeResolver;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Reranker;
import dev.engram4j.spring.EngramAutoConfiguration;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.Generation;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;

class AiServiceTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final String ALLERGY = "I'm allergic to peanuts.";
  private static final String USERS_FROM_SECURITY = "engram4j.users-from-security=true";
  private static final String DIET = "Is there anything I can't eat?";

  private final ScriptedModel model = new ScriptedModel();

  @TempDir Path folder;

  private ApplicationContextRunner withBothStarters() {
    return new ApplicationContextRunner()
        .withUserConfiguration(Application.class)
        .withBean(ScriptedModel.class, () -> model)
        .withPropertyValues(
            "engram4j.store=" + folder.resolve("memory.db"),
            "engram4j.turn-deadline=60s",
            "engram4j.fail-turns=true");
  }

  private ApplicationContextRunner app() {
    return withBothStarters()
        .withPropertyValues(
            "spring.autoconfigure.exclude=" + EngramAutoConfiguration.class.getName());
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  private static void signIn(String user) {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken(user, "", "ROLE_USER"));
  }

  /** Sends a message and returns what the model was last sent for it. */
  private String say(ApplicationContext context, Object id, String text) {
    context.getBean(Assistant.class).chat(id, text);
    return model.lastPrompt();
  }

  private static List<String> texts(ApplicationContext context, MemoryScope scope) {
    return context.getBean(Engram.class).episodes(scope).list(100).items().stream()
        .map(EpisodicEntry::text)
        .toList();
  }

  @Test
  void theSignedInUserIsRememberedAfterARestartAndNobodyElseIsTold() {
    signIn("ann");
    app().withPropertyValues(USERS_FROM_SECURITY).run(context -> say(context, "monday", ALLERGY));
    app()
        .withPropertyValues(USERS_FROM_SECURITY)
        .run(
            context -> {
              assertThat(say(context, "friday", DIET)).contains("peanuts");
              say(context, "monday", "Thanks");
              assertThat(model.last().messages()).hasSize(3);
              signIn("bob");
              assertThat(say(context, "monday", DIET)).doesNotContain("peanuts");
              assertThat(say(context, ANN.conversation("later"), DIET)).contains("peanuts");
            });
  }

  @Test
  void aRerankerBeanChoosesWhatTheModelIsSent() {
    Reranker greenFirst =
        (query, texts) -> texts.stream().map(text -> text.contains("green") ? 1.0 : 0.0).toList();
    app()
        .withPropertyValues("engram4j.recall.limit=1")
        .withBean(Reranker.class, () -> greenFirst)
        .run(
            context -> {
              Engram memory = context.getBean(Engram.class);
              memory.record(
                  ANN.conversation("monday"), EpisodeDraft.event("The kayak was painted green."));
              memory.record(
                  ANN.conversation("tuesday"),
                  EpisodeDraft.event("The kayak is kept in the shed."));
              memory.flush();

              String prompt = say(context, ANN.conversation("friday"), "Where is the kayak kept?");

              assertThat(prompt).contains("green").doesNotContain("shed");
            });
  }

  @Test
  void anonymousVisitorsShareNothing() {
    SecurityContextHolder.getContext()
        .setAuthentication(
            new AnonymousAuthenticationToken(
                "key", "anonymousUser", AuthorityUtils.createAuthorityList("ROLE_ANONYMOUS")));
    app()
        .run(
            context -> {
              say(context, "first", ALLERGY);
              assertThat(say(context, "second", DIET)).doesNotContain("peanuts");
              assertThat(texts(context, MemoryScope.visitor("first"))).contains(ALLERGY);
            });
  }

  @Test
  void aMethodWithoutAMemoryIdIsNotTheSignedInUsersChat() {
    signIn("ann");
    app()
        .run(
            context -> {
              context.getBean(Assistant.class).ask(ALLERGY);
              context.getBean(Assistant.class).ask(DIET);
              assertThat(model.lastPrompt()).doesNotContain("peanuts");
              assertThat(texts(context, ANN)).isEmpty();
            });
  }

  @Test
  void theDefaultUserOwnsEveryCallButThoseOfAServiceWithoutMemory() {
    app()
        .withClassLoader(new FilteredClassLoader("org.springframework.security"))
        .withPropertyValues("engram4j.default-user=ann")
        .run(
            context -> {
              context.getBean(Assistant.class).ask(ALLERGY);
              context.getBean(Classifier.class).classify(DIET);
              assertThat(model.lastPrompt()).doesNotContain("peanuts");
              assertThat(texts(context, ANN)).containsExactly("Noted.", ALLERGY);
              assertThat(context).doesNotHaveBean(ScopeResolver.class);
            });
  }

  @Test
  void anExplicitlyWiredStreamIsTheSignedInUsersThoughItEndsOnAnotherThread() {
    signIn("ann");
    app()
        .withPropertyValues(USERS_FROM_SECURITY)
        .run(
            context -> {
              CompletableFuture<ChatResponse> done = new CompletableFuture<>();
              context
                  .getBean(Streamer.class)
                  .chat("monday", ALLERGY)
                  .onPartialResponse(part -> {})
                  .onCompleteResponse(done::complete)
                  .onError(done::completeExceptionally)
                  .start();
              done.get(1, TimeUnit.MINUTES);
              assertThat(say(context, "friday", DIET)).contains("peanuts");
            });
  }

  static class Kitchen {
    @Tool("Returns today's dish")
    String dish() {
      return "satay";
    }
  }

  @Test
  void theApplicationsRetrieverAndToolsWorkBesideMemoryAndItsTools() {
    signIn("ann");
    ToolSpecification clock = ToolSpecification.builder().name("clock").build();
    app()
        .withPropertyValues(USERS_FROM_SECURITY)
        .withPropertyValues("engram4j.tools=write")
        .withBean(Kitchen.class)
        .withBean(ContentRetriever.class, () -> query -> List.of(Content.from("We close at nine.")))
        .withBean(
            ToolProvider.class,
            () -> request -> new ToolProviderResult(Map.of(clock, (call, id) -> "noon")))
        .run(
            context -> {
              say(context, "monday", ALLERGY);
              model.willCall("dish", "{}");
              model.willCall("clock", "{}");
              model.willCall("memory_set_fact", "{\"key\":\"table\",\"value\":\"seven\"}");

              assertThat(say(context, "friday", DIET))
                  .contains("peanuts", "We close at nine.", "satay", "noon");
              assertThat(context.getBean(Engram.class).facts(ANN).get("table"))
                  .map(SemanticFact::value)
                  .contains("seven");
              assertThat(texts(context, ANN)).containsExactly("Noted.", DIET, "Noted.", ALLERGY);
            });
  }

  @Test
  void theApplicationsChatMemoryKeepsTheWindow() {
    ChatMemory window = MessageWindowChatMemory.withMaxMessages(10);
    ChatMemoryProvider windows = id -> window;
    app()
        .withBean(ChatMemoryProvider.class, () -> windows)
        .run(
            context -> {
              say(context, ANN.conversation("monday"), ALLERGY);
              assertThat(window.messages()).hasSize(2);
              window.clear();
              assertThat(say(context, ANN.conversation("monday"), DIET)).contains("peanuts");
              assertThat(model.last().messages()).hasSize(1);
            });
  }

  /** What an application declares that gives its services memory without this starter. */
  static class BeansByHand {
    @Bean
    LongTermMemory longTermMemory(Engram memory) {
      return LongTermMemory.of(memory);
    }

    @Bean
    ChatMemoryProvider windows(LongTermMemory longTerm) {
      return longTerm.chatMemoryProvider();
    }

    @Bean
    ContentRetriever memories(LongTermMemory longTerm) {
      return longTerm.contentRetriever();
    }
  }

  @Test
  void beansLeftFromBeforeTheStarterRecallAndRecordNothingTwice() {
    app()
        .withUserConfiguration(BeansByHand.class)
        .run(
            context -> {
              say(context, ANN.conversation("monday"), ALLERGY);
              assertThat(say(context, ANN.conversation("friday"), DIET))
                  .contains("peanuts")
                  .containsOnlyOnce("<memory>");
              assertThat(texts(context, ANN)).containsExactly("Noted.", DIET, "Noted.", ALLERGY);
            });
  }

  static class Customizers {
    @Bean
    LongTermMemoryCustomizer agents() {
      return (service, settings) -> settings.agent(service.getSimpleName());
    }

    @Bean
    ScopeResolver owners() {
      return memoryId -> Optional.of(ANN.tenant("acme"));
    }

    @Bean
    EngramCustomizer redaction() {
      return builder -> builder.redactor(text -> text.replace("peanuts", "nuts"));
    }
  }

  @Test
  void beansAdjustTheOwnerTheServiceAndTheMemory() {
    app()
        .withUserConfiguration(Customizers.class)
        .run(
            context -> {
              say(context, "monday", ALLERGY);
              MemoryScope ann = ANN.tenant("acme");
              assertThat(texts(context, ann.agent("Assistant"))).contains("I'm allergic to nuts.");
              assertThat(texts(context, ann.agent("Streamer"))).isEmpty();
            });
  }

  @Test
  void theWindowHasTheSizeThatIsSet() {
    Map.of(0, 3, 4, 5, 20, 7)
        .forEach(
            (size, sent) ->
                app()
                    .withPropertyValues("engram4j.window-size=" + size)
                    .run(
                        context -> {
                          List.of("One", "Two", "Three", "Four")
                              .forEach(text -> say(context, "chat" + size, text));
                          assertThat(model.last().messages()).hasSize(sent);
                        }));
  }

  @Test
  void theMemoryAndTheServiceMayBeAdvisedBySpring() {
    signIn("ann");
    app()
        .withPropertyValues(USERS_FROM_SECURITY)
        .withPropertyValues("engram4j.tools=read")
        .withBean(
            BeanNameAutoProxyCreator.class,
            () -> {
              BeanNameAutoProxyCreator proxies = new BeanNameAutoProxyCreator();
              proxies.setBeanNames("engram", "assistant");
              return proxies;
            })
        .run(
            context -> {
              assertThat(List.of(context.getBean(Engram.class), context.getBean(Assistant.class)))
                  .allMatch(AopUtils::isAopProxy);
              say(context, "monday", ALLERGY);
              model.willCall("memory_recall", "{\"query\":\"allergic\"}");
              say(context, "friday", "Hello");
              assertThat(model.last().messages()).last().asString().contains("peanuts");
            });
  }

  @Test
  void bothStartersShareOneMemory() {
    org.springframework.ai.chat.model.ChatModel echo =
        prompt ->
            new org.springframework.ai.chat.model.ChatResponse(
                List.of(new Generation(new AssistantMessage(prompt.getContents()))));
    signIn("ann");
    withBothStarters()
        .withPropertyValues(USERS_FROM_SECURITY)
        .withBean(org.springframework.ai.chat.model.ChatModel.class, () -> echo)
        .run(
            context -> {
              say(context, "monday", ALLERGY);
              ChatClient client = context.getBean(ChatClient.Builder.class).build();
              assertThat(
                      client
                          .prompt(DIET)
                          .advisors(call -> call.param("chat_memory_conversation_id", "friday"))
                          .call()
                          .content())
                  .contains("peanuts");
              assertThat(context).hasSingleBean(Engram.class);
            });
  }

  @Test
  void theApplicationsModelsAreFoundInWhicheverFrameworkHasThem() {
    Embedder miniLm = ServiceLoader.load(Embedder.class).findFirst().orElseThrow();
    EmbeddingModel hosted =
        new EmbeddingModel() {
          @Override
          public Response<List<Embedding>> embedAll(List<TextSegment> segments) {
            List<String> texts = segments.stream().map(TextSegment::text).toList();
            return Response.from(
                miniLm.embed(texts).stream()
                    .map(text -> Embedding.from(text.passages().get(0).vector()))
                    .toList());
          }

          @Override
          public String modelName() {
            return "hosted";
          }
        };
    ApplicationContextRunner app =
        withBothStarters()
            .withPropertyValues("engram4j.extractor=model", "engram4j.embedder=model")
            .withBean(EmbeddingModel.class, () -> hosted);
    model.willSay("Bien.");
    model.willSay(
        """
        {"facts": [{"action": "put", "key": "city", "value": "Lyon", "message": 1,
                    "quote": "habite à Lyon"}]}\
        """);
    app.run(
        context -> {
          say(context, ANN.conversation("chat"), "J'habite à Lyon.");
          Engram memory = context.getBean(Engram.class);
          memory.flush();
          assertThat(memory.facts(ANN).get("city")).map(SemanticFact::value).contains("Lyon");
        });
    app.withPropertyValues("engram4j.embedder-id=another")
        .run(context -> assertThat(context).getFailure().hasMessageContaining("hosted/384"));
  }

  @Test
  void aMistakeInThePropertiesStopsTheApplication() {
    app()
        .withPropertyValues("engram4j.window-size=-1")
        .run(context -> assertThat(context).getFailure().hasMessageContaining("window size"));
  }

  @Test
  void oneSettingTurnsItAllOff() {
    app()
        .withPropertyValues("engram4j.enabled=false")
        .run(
            context -> {
              assertThatThrownBy(() -> context.getBean(Assistant.class))
                  .hasStackTraceContaining("configure the ChatMemoryProvider");
              assertThat(context).doesNotHaveBean(Engram.class);
              assertThat(folder).isEmptyDirectory();
            });
  }
}
