package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** The BOM has no parent, so nothing else keeps it in step with the build. */
class BomTest {
  @Test
  void itManagesEveryPublishedModuleAtTheBuildsVersionAndNothingElse() throws Exception {
    List<String> published = new ArrayList<>();
    for (String module : values(".", "modules/module")) {
      if (values(module, "parent/artifactId").contains("engram4j-parent")
          && values(module, "properties/maven.deploy.skip").isEmpty()) {
        published.addAll(values(module, "artifactId"));
      }
    }

    assertThat(values("extensions/bom", "dependencyManagement/dependencies/dependency/artifactId"))
        .containsExactlyInAnyOrderElementsOf(published);
    assertThat(values("extensions/bom", "version")).hasSize(1).isEqualTo(values(".", "version"));
    assertThat(values("extensions/bom", "parent")).isEmpty();
  }

  /** Returns the texts at a path in a module's pom. */
  private static List<String> values(String module, String path) throws XPathExpressionException {
    String query = ("/project/" + path).replaceAll("[\\w.]+", "*[local-name()='$0']");
    InputSource pom = new InputSource(Path.of("../..", module, "pom.xml").toUri().toString());
    NodeList nodes =
        (NodeList)
            XPathFactory.newInstance().newXPath().evaluate(query, pom, XPathConstants.NODESET);
    return IntStream.range(0, nodes.getLength())
        .mapToObj(i -> nodes.item(i).getTextContent())
        .toList();
  }
}
