package dev.engram4j.spring;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.CaptureFilter;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.RecallProfile;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.boot.EngramCustomizer;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.Reranker;
import dev.engram4j.spring.Provider.Reply;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.TestStore;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.memory.InMemoryChatMemoryRepository;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.model.chat.client.autoconfigure.ChatClientAutoConfiguration;
import org.springframework.ai.model.chat.memory.autoconfigure.ChatMemoryAutoConfiguration;
import org.springframework.ai.model.tool.autoconfigure.ToolCallingAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.ContextConsumer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.ClassUtils;

class AutoConfigurationTest extends AppTestBase {
  private ApplicationContextRunner bare() {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                EngramAutoConfiguration.class,
                ToolCallingAutoConfiguration.class,
                ChatClientAutoConfiguration.class,
                ChatMemoryAutoConfiguration.class))
        .withPropertyValues(
            "engram4j.store=" + folder.resolve("memory.db"),
            "engram4j.embedder=none",
            "engram4j.turn-deadline=60s");
  }

  private ApplicationContextRunner runner() {
    return bare().withBean(ChatModel.class, provider::chatModel);
  }

  private static void say(ApplicationContext context, String conversation, String text) {
    App.withIds(context.getBean(ChatClient.Builder.class).build(), "ann", conversation)
        .user(text)
        .call()
        .content();
  }

  private static ContextConsumer<AssertableApplicationContext> reports(
      String description, String action) {
    return context -> {
      FailureAnalysis report =
          SpringFactoriesLoader.forDefaultResourceLocation()
              .load(FailureAnalyzer.class, (type, name, failure) -> {})
              .stream()
              .filter(analyzer -> analyzer.getClass().getName().startsWith("dev.engram4j"))
              .findFirst()
              .orElseThrow()
              .analyze(context.getStartupFailure());
      assertThat(report.getDescription()).contains(description).doesNotContain("hunter2");
      assertThat(report.getAction()).contains(action);
    };
  }

  @Test
  void theTestsRunOnTheLineThatTheBuildChose() {
    assertThat(SpringAiCompat.MODEL_RUNS_TOOLS)
        .isEqualTo(System.getProperty("spring-ai.version", "2").startsWith("1."));
  }

  @Test
  void aRerankerBeanChoosesWhatTheModelIsSent() {
    Reranker greenFirst =
        (query, texts) -> texts.stream().map(text -> text.contains("green") ? 1.0 : 0.0).toList();
    runner()
        .withPropertyValues("engram4j.recall.limit=1")
        .withBean(EngramCustomizer.class, () -> builder -> builder.embedder(App.EMBEDDER))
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

              say(context, "friday", "Where is the kayak kept?");

              assertThat(provider.last().allText()).contains("green").doesNotContain("shed");
            });
  }

  @Test
  void theLogSaysWhereMemoryIsStored() {
    try (Logs logs = new Logs()) {
      runner()
          .run(
              context ->
                  assertThat(logs.containing(folder.resolve("memory.db").toString())).hasSize(1));
    }
  }

  @Test
  void oneSettingTurnsItAllOff() {
    runner()
        .withPropertyValues("engram4j.enabled=false")
        .run(
            context -> {
              say(context, "chat", ALLERGY);
              say(context, "chat", DIET);
              assertThat(provider.last().texts()).containsExactly(DIET);
              assertThat(context.getBeanDefinitionNames())
                  .noneMatch(name -> name.contains("engram"));
              assertThat(folder).isEmptyDirectory();
            });
  }

  @EnableAutoConfiguration(exclude = EngramAutoConfiguration.class)
  static class Excluding {}

  @Test
  void excludingTheAutoConfigurationOpensNoMemory() {
    new ApplicationContextRunner()
        .withUserConfiguration(Excluding.class)
        .withPropertyValues(
            "engram4j.in-memory=true",
            "spring.ai.openai.api-key=none",
            "spring.datasource.url=jdbc:sqlite::memory:",
            "spring.flyway.enabled=false",
            "spring.liquibase.enabled=false")
        .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(Engram.class));
  }

  @Test
  void aBuilderGetsTheAdvisorOnceWhicheverTypesOfCustomizerExist() {
    List<String> types =
        Stream.of("ChatClientCustomizer", "ChatClientBuilderCustomizer")
            .map(name -> ChatClient.class.getPackageName() + "." + name)
            .filter(name -> ClassUtils.isPresent(name, null))
            .toList();
    List<String> hidden = new ArrayList<>(types.size() > 1 ? types : List.of());
    hidden.add("no.such.Type");
    for (String missing : hidden) {
      runner()
          .withClassLoader(new FilteredClassLoader(missing))
          .run(
              context -> {
                Object customizer = context.getBean("engramChatClientCustomizer");
                assertThat(customizer.getClass().getInterfaces())
                    .extracting(Class::getName)
                    .containsExactlyElementsOf(
                        types.stream().filter(type -> !type.equals(missing)).toList());
                Object request = context.getBean(ChatClient.Builder.class).build().prompt();
                assertThat((List<?>) ReflectionTestUtils.getField(request, "advisors"))
                    .filteredOn(EngramAdvisor.class::isInstance)
                    .hasSize(1);
              });
    }
  }

  @Test
  void everyBeanGivesWayToTheApplications() {
    Engram memory = Engram.builder().inMemory().keywordOnly().build();
    LanguageModel model = (instructions, input) -> LanguageModel.Reply.of("", 0, 0);
    runner()
        .withPropertyValues("engram4j.extractor=model")
        .withBean("mine", Engram.class, () -> memory)
        .withBean(EngramAdvisor.class, () -> EngramAdvisor.builder(memory).build())
        .withBean(UserResolver.class, () -> request -> Optional.empty())
        .withBean(LanguageModel.class, () -> model)
        .withBean(ChatMemory.class, () -> MessageWindowChatMemory.builder().build())
        .withBean(ChatMemoryRepository.class, InMemoryChatMemoryRepository::new)
        .withBean("engramMetrics", String.class, () -> "mine")
        .withBean("engramChatClientCustomizer", String.class, () -> "mine")
        .withBean("engram4jHealthIndicator", String.class, () -> "mine")
        .run(
            context -> {
              Stream.of(
                      Engram.class,
                      EngramAdvisor.class,
                      UserResolver.class,
                      LanguageModel.class,
                      ChatMemory.class,
                      ChatMemoryRepository.class)
                  .forEach(type -> assertThat(context).hasSingleBean(type));
              assertThat(context.getBeansOfType(String.class)).hasSize(3);
              assertThat(folder).isEmptyDirectory();
            });
  }

  @AutoConfiguration(before = ChatMemoryAutoConfiguration.class)
  static class VendorRepositoryAutoConfiguration {
    @Bean
    InMemoryChatMemoryRepository vendorRepository() {
      return new InMemoryChatMemoryRepository();
    }
  }

  @Test
  void aRepositoryFromAnotherStarterKeepsTheWindows() {
    runner()
        .withConfiguration(AutoConfigurations.of(VendorRepositoryAutoConfiguration.class))
        .run(
            context -> {
              assertThat(context).hasSingleBean(ChatMemoryRepository.class);
              assertThat(context)
                  .getBean(ChatMemory.class)
                  .isInstanceOf(MessageWindowChatMemory.class);
            });
  }

  @Test
  void securityMetricsAndHealthAreOptional() {
    runner()
        .withClassLoader(
            new FilteredClassLoader("org.springframework.security", "io.micrometer.core"))
        .withPropertyValues("management.health.defaults.enabled=false")
        .run(
            context ->
                assertThat(context)
                    .hasSingleBean(EngramAdvisor.class)
                    .doesNotHaveBean(UserResolver.class)
                    .doesNotHaveBean("engramMetrics")
                    .doesNotHaveBean("engram4jHealthIndicator"));
  }

  @Test
  void everyNumberOfAProfileIsAProperty() {
    for (Method getter : RecallProfile.class.getDeclaredMethods()) {
      Class<?> type = getter.getReturnType();
      if (getter.getParameterCount() == 0 && (type == int.class || type == double.class)) {
        String name = getter.getName().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
        runner()
            .withPropertyValues("engram4j.recall." + name + "=1")
            .run(
                context -> {
                  RecallProfile profile = Internals.profileOf(context.getBean(Engram.class), ANN);
                  assertThat(((Number) getter.invoke(profile)).doubleValue()).as(name).isEqualTo(1);
                });
      }
    }
  }

  @Test
  void recallIsDiscreetUnlessThePropertySaysOtherwise() {
    runner()
        .run(
            context ->
                assertThat(Internals.profileOf(context.getBean(Engram.class), ANN).discreet())
                    .isTrue());
    runner()
        .withPropertyValues("engram4j.recall.discreet=false")
        .run(
            context ->
                assertThat(Internals.profileOf(context.getBean(Engram.class), ANN).discreet())
                    .isFalse());
  }

  @Test
  void propertiesAndBeansReachTheMemory() {
    Instant now = Instant.parse("2026-03-01T00:00:00Z");
    runner()
        .withPropertyValues(
            "engram4j.zone=Asia/Tokyo",
            "engram4j.extractor=none",
            "engram4j.recall.profile=agent",
            "engram4j.recall.limit=2",
            "engram4j.recall.budget=300",
            "engram4j.cache-size=8MB",
            "engram4j.store-token=",
            "engram4j.retention.age=90d")
        .withBean(Clock.class, () -> Clock.fixed(now, ZoneOffset.UTC))
        .withBean(
            CaptureFilter.class,
            () -> (scope, episode) -> Optional.of(episode).filter(e -> e.role() == Role.USER))
        .withBean(
            EngramBuilderCustomizer.class,
            () -> builder -> builder.redactor(text -> text.replace("peanuts", "nuts")))
        .run(
            context -> {
              say(context, "chat", ALLERGY);
              Engram memory = context.getBean(Engram.class);
              assertThat(memory.episodes(ANN).list(10).items())
                  .singleElement()
                  .extracting(EpisodicEntry::text, EpisodicEntry::time, EpisodicEntry::zone)
                  .containsExactly("I'm allergic to nuts.", now, ZoneId.of("Asia/Tokyo"));
              assertThat(memory.facts(ANN).list()).isEmpty();
              assertThat(Internals.profileOf(memory, ANN))
                  .extracting(
                      RecallProfile::limit, RecallProfile::budget, RecallProfile::recordsSteps)
                  .containsExactly(2, 300, true);
            });
  }

  @Test
  void aKeyFolderEncryptsTheStore() throws IOException {
    App app = start("engram4j.key-folder=" + folder.resolve("keys"));
    app.say("ann", "monday", ALLERGY);
    assertThat(app.say("ann", "friday", DIET).lastText()).contains("peanuts");
    app.close();

    assertThat(folder.resolve("keys")).isNotEmptyDirectory();
    assertThat(Files.readString(folder.resolve("memory.db"), StandardCharsets.ISO_8859_1))
        .doesNotContain("peanuts");
  }

  @Test
  void oneSettingHasTheApplicationsModelExtractFacts() {
    App app = start("engram4j.extractor=model");
    MeterRegistry meters = new SimpleMeterRegistry();
    app.bean(MeterBinder.class).bindTo(meters);
    provider.will(
        Reply.says("Bien."),
        Reply.says(
            "{\"facts\": [{\"action\": \"put\", \"key\": \"city\", \"value\": \"Lyon\", \"message\": 1, \"quote\": \"habite à Lyon\"}]}"));
    app.say("ann", "chat", "J'habite à Lyon.");

    app.memory().flush();

    assertThat(app.memory().facts(ANN).get("city")).map(SemanticFact::value).contains("Lyon");
    assertThat(provider.requests()).hasSize(2);
    assertThat(provider.last().roles()).containsExactly("system", "user");
    assertThat(app.texts(ANN)).containsExactly("J'habite à Lyon.", "Bien.");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        meters
                            .get("engram4j.model.tokens")
                            .tag("type", "input")
                            .functionCounter()
                            .count())
                    .isEqualTo(70));
  }

  @Test
  void oneSettingUsesTheApplicationsEmbeddingModelWhichTheStoreThenInsistsOn() {
    ApplicationContextRunner hosted =
        runner()
            .withPropertyValues("engram4j.embedder=model", "engram4j.extractor=none")
            .withBean(EmbeddingModel.class, provider::embeddingModel);
    hosted.run(
        context -> {
          say(context, "monday", "Yesterday we adopted a puppy from the shelter.");
          context.getBean(Engram.class).flush();
          say(context, "friday", "Any news about my dog?");
          assertThat(provider.last().lastText()).contains("puppy");
        });

    hosted
        .withPropertyValues("engram4j.embedder-id=another")
        .run(reports("hosted-embedder/384", "engram4j.*"));
  }

  @Test
  void oneSettingUsesTheApplicationsDataSource() throws SQLException {
    String url = TestStore.POSTGRES.server();
    PGSimpleDataSource database = new PGSimpleDataSource();
    database.setUrl(url);
    database.setCurrentSchema("starter_" + Long.toHexString(System.nanoTime()));
    try (Connection connection = database.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE SCHEMA " + database.getCurrentSchema());
      ApplicationContextRunner app =
          runner()
              .withPropertyValues("engram4j.store=", "engram4j.use-data-source=true")
              .withBean(DataSource.class, () -> database);
      app.run(context -> say(context, "chat", ALLERGY));
      app.run(context -> say(context, "chat", DIET));
      sql.execute("DROP SCHEMA " + database.getCurrentSchema() + " CASCADE");
    }

    assertThat(provider.last().texts()).startsWith(ALLERGY);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void mistakesInTheSetUpAreReportedWithTheirRemedy() {
    runner()
        .withPropertyValues("engram4j.store=redis://app:hunter2@127.0.0.1")
        .run(reports("redis", "engram4j.*"));
    runner()
        .withPropertyValues("engram4j.embedder=model")
        .run(reports("EmbeddingModel", "Add one"));
    runner()
        .withPropertyValues("engram4j.use-data-source=true")
        .run(reports("engram4j.store", "Remove one"));
    runner()
        .withPropertyValues("engram4j.window-size=-1")
        .run(reports("window size", "engram4j.*"));
    runner()
        .withPropertyValues("engram4j.turn-deadline=0s")
        .run(reports("turn deadline", "engram4j.*"));
    bare().withPropertyValues("engram4j.extractor=model").run(reports("ChatModel", "Add one"));
    runner()
        .withPropertyValues("engram4j.extractor=model")
        .withBean("second", ChatModel.class, provider::chatModel)
        .run(reports("several", "@Primary"));
  }

  @Test
  void twoContextsShareOneStore() {
    App first = start();
    App second = start();
    first.say("ann", "chat", "One");
    second.say("ann", "chat", "Two");
    second.close();

    assertThat(first.say("ann", "chat", "Three").texts())
        .startsWith("One", "Noted.", "Two", "Noted.");
  }

  @Test
  void observationsNameNoUserAndHoldNoText() {
    List<Observation.Context> seen = new CopyOnWriteArrayList<>();
    ObservationRegistry observations = ObservationRegistry.create();
    observations.observationConfig().observationHandler(seen::add);
    runner()
        .withBean(ObservationRegistry.class, () -> observations)
        .run(context -> say(context, "monday", ALLERGY));

    assertThat(seen)
        .filteredOn(context -> String.valueOf(context.getName()).startsWith("engram4j"))
        .allSatisfy(context -> assertThat(context.getParentObservation()).isNotNull())
        .map(context -> context.getName() + context.getAllKeyValues())
        .containsExactly(
            "engram4j.recall[keyValue(episodes=0),keyValue(facts=0),keyValue(outcome=empty),keyValue(tokens=0)]",
            "engram4j.record[keyValue(outcome=stored)]");
  }

  @Test
  void everyPropertyIsDescribedToTheIde() throws Exception {
    List<JsonNode> properties = new ArrayList<>();
    for (Resource metadata :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
      Provider.JSON
          .readTree(metadata.getContentAsByteArray())
          .path("properties")
          .forEach(properties::add);
    }
    properties.removeIf(property -> !property.path("name").asText().startsWith("engram4j."));

    assertThat(properties)
        .map(property -> property.path("name").asText())
        .doesNotHaveDuplicates()
        .contains(
            "engram4j.enabled",
            "engram4j.store",
            "engram4j.recall.limit",
            "engram4j.window-size",
            "engram4j.tools",
            "engram4j.recall.placement");
    assertThat(properties)
        .allSatisfy(
            property ->
                assertThat(property.path("description").asText())
                    .as(property.toString())
                    .isNotBlank());
  }
}
