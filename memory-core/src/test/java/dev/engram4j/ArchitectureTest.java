package dev.engram4j;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.engram4j.internal.embed.Calibrator;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.QueryEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds the code to the table of layers in docs/architecture.md, which it reads. */
class ArchitectureTest {
  private static final String INTERNAL = "dev.engram4j.internal.";
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.engram4j");

  @Test
  void eachPackageImportsOnlyThoseAboveItInTheManual() throws IOException {
    List<String> below = layers();
    assertThat(below)
        .containsExactlyInAnyOrderElementsOf(
            CORE.stream()
                .map(JavaClass::getPackageName)
                .filter(name -> name.startsWith(INTERNAL))
                .distinct()
                .toList());

    while (below.size() > 1) {
      noClasses()
          .that()
          .resideInAPackage(below.remove(0))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(below.toArray(String[]::new))
          .check(CORE);
    }
  }

  @Test
  void onlyTheBuilderImportsTheEngine() {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNAL + "engine")
        .and()
        .doNotBelongToAnyOf(EngramBuilder.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(INTERNAL + "engine")
        .check(CORE);
  }

  @Test
  void rankingTheFoldOfFactsAndTheFormatNeverReachTheStoreOrTheEmbedder() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "recall", INTERNAL + "facts..", INTERNAL + "store.format")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(INTERNAL + "store", "dev.engram4j.spi.store")
                .or(belongToAnyOf(Embeddings.class, Calibrator.class, QueryEmbedder.class)))
        .check(CORE);
  }

  @Test
  void mostInternalTypesAreHiddenInTheirPackage() {
    Map<Boolean, Long> byBeingPublic =
        CORE.stream()
            .filter(
                type ->
                    type.isTopLevelClass()
                        && type.getName().startsWith(INTERNAL)
                        && !type.getSimpleName().equals("package-info"))
            .collect(
                partitioningBy(
                    type -> type.getModifiers().contains(JavaModifier.PUBLIC), counting()));

    assertThat(byBeingPublic.get(true)).isLessThan(byBeingPublic.get(false));
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(CORE.stream().map(JavaClass::getSimpleName))
        .filteredOn(name -> !Set.of("", "package-info").contains(name))
        .doesNotHaveDuplicates();
  }

  private static List<String> layers() throws IOException {
    String page = Files.readString(Path.of("..", "docs", "architecture.md"));
    List<String> layers = new ArrayList<>();
    page.lines()
        .dropWhile(line -> !line.startsWith("| Under `dev.engram4j.internal`"))
        .skip(2)
        .takeWhile(line -> line.startsWith("|"))
        .flatMap(row -> Pattern.compile("`([a-z.]+)`").matcher(row.split("\\|", -1)[1]).results())
        .forEach(name -> layers.add(INTERNAL + name.group(1)));
    return layers;
  }
}
