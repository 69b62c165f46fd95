package dev.joingate;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.joingate.config.Distribution;
import java.net.URLConnection;
import java.nio.channels.NetworkChannel;
import java.time.Instant;
import java.util.List;
import org.apiguardian.api.API;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each package may use only those before it. */
  private static final List<String> ORDER =
      List.of(
          "probes",
          "distribution",
          "config",
          "discovery",
          "monitor",
          "admission",
          "routing",
          "control",
          "handover",
          "proxy",
          "pools",
          "systemd",
          "http",
          "admin",
          "checks",
          "metrics",
          "members",
          "doctor",
          "manifest",
          "logging",
          "daemon",
          "inspect",
          "cli");

  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
          .importPackages("dev.joingate");

  @Test
  void everyPackageHasAPlaceInTheOrder() {
    classes().should().resideInAnyPackage(packages(ORDER)).check(SOURCE);
  }

  @Test
  void dataFlowsOneWay() {
    for (int at = 0; at < ORDER.size() - 1; at++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(ORDER.subList(at, at + 1)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(ORDER.subList(at + 1, ORDER.size())))
          .check(SOURCE);
    }
  }

  /**
   * Whoever needs to tell distributions apart asks the profile. A switch reads the constants too.
   */
  @Test
  void onlyTheEnumNamesADistribution() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(Distribution.class)
        .should()
        .accessFieldWhere(target(owner(type(Distribution.class))))
        .orShould()
        .callMethod(Distribution.class, "valueOf", String.class)
        .check(SOURCE);
  }

  @Test
  void onlyTheCommandsUseTheImporter() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages(List.of("cli", "config.importer")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages(List.of("config.importer")))
        .check(SOURCE);
  }

  @Test
  void theCommandsOpenNoConnectionThemselves() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("cli")))
        .should()
        .dependOnClassesThat(
            assignableTo(java.net.Socket.class)
                .or(assignableTo(URLConnection.class))
                .or(assignableTo(NetworkChannel.class)))
        .check(SOURCE);
  }

  /** The mark covers a type's members, nested types included. */
  @Test
  void internalPackagesOfferNoApi() {
    classes()
        .that()
        .resideInAnyPackage(
            packages(List.of("daemon", "distribution", "handover", "inspect", "logging", "pools")))
        .and()
        .arePublic()
        .and()
        .areTopLevelClasses()
        .should(be(describe("marked @API(status = INTERNAL)", ArchitectureTest::isInternal)))
        .check(SOURCE);
  }

  @Test
  void policyHasNoInputOutputOrClock() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("admission", "doctor", "members", "routing")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.io..", "java.nio..", "io.netty..", "org.slf4j..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(System.class, Thread.class, java.time.Clock.class, java.net.Socket.class)
        .orShould()
        .callMethod(Instant.class, "now")
        .check(SOURCE);
  }

  @Test
  void manifestsTouchNoFile() {
    noClasses()
        .that()
        .resideInAPackage("dev.joingate.manifest..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(java.nio.file.Files.class, java.io.File.class, System.class)
        .check(SOURCE);
  }

  @Test
  void probesKnowNoConfigurationFormatAndNoMetrics() {
    noClasses()
        .that()
        .resideInAPackage("dev.joingate.probes..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.typesafe..", "io.micrometer..")
        .check(SOURCE);
  }

  private static boolean isInternal(JavaClass type) {
    return type.tryGetAnnotationOfType(API.class)
        .filter(api -> api.status() == API.Status.INTERNAL)
        .isPresent();
  }

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "dev.joingate." + name + "..").toArray(String[]::new);
  }
}
