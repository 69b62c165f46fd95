<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.joingate</groupId>
    <artifactId>joingate-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>deploy</artifactId>
  <description>The distribution, and the tests that run it against a real control plane</description>

  <properties>
    <packages.built>false</packages.built>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.joingate</groupId>
      <artifactId>lb-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.joingate</groupId>
      <artifactId>health-probes</artifactId>
      <scope>test</scope>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
    <!-- The exclusions keep these from choosing the version of a library that is shipped. -->
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
      <version>1.28.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.packager</groupId>
      <artifactId>packager-rpm</artifactId>
      <version>0.21.0</version>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>com.google.guava</groupId><artifactId>guava</artifactId></exclusion>
        <exclusion><groupId>org.bouncycastle</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>org.jetbrains</groupId><artifactId>annotations</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- All are test source, which keeps them and their libraries out of joingate.jar. -->
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals><goal>add-test-source</goal></goals>
            <configuration>
              <sources>
                <source>testkit/src/test/java</source>
                <source>packaging/src/test/java</source>
                <source>e2e/src/test/java</source>
                <source>bench/src/test/java</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes><include>**/src/*/java/**/*.java</include></includes>
          </java>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <!-- One unsigned jar: the JVM starts sooner, and can archive all of its classes. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/joingate/lib/joingate.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <!-- The JVM keeps the jar's index in its heap. So classes that nothing refers to go. -->
              <minimizeJar>true</minimizeJar>
              <artifactSet>
                <!-- Prometheus's protobuf format, with a protobuf of its own. Scrapes are text. -->
                <excludes><exclude>io.prometheus:prometheus-metrics-exposition-formats</exclude></excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*.SF</exclude>
                    <exclude>META-INF/*.DSA</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>META-INF/native/*riscv*</exclude>
                    <exclude>module-info.class</exclude>
                    <!-- Asked for a provider that it lacks, the JDK would set up all of Bouncy Castle's. -->
                    <exclude>META-INF/services/java.security.Provider</exclude>
                    <!-- Sources, and messages of Google's other APIs, that come with gRPC. -->
                    <exclude>**/*.proto</exclude>
                    <exclude>com/google/apps/**</exclude>
                    <exclude>com/google/cloud/**</exclude>
                    <exclude>com/google/geo/**</exclude>
                    <exclude>com/google/logging/**</exclude>
                    <exclude>com/google/longrunning/**</exclude>
                    <exclude>com/google/shopping/**</exclude>
                    <exclude>com/google/type/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- Only for TextFiles: the encoding's detector, and what the JVM loads to verify it. -->
                  <artifact>com.fasterxml.jackson.core:jackson-core</artifact>
                  <includes>
                    <include>com/fasterxml/jackson/core/*</include>
                    <include>com/fasterxml/jackson/core/base/Parser*</include>
                    <include>com/fasterxml/jackson/core/exc/*</include>
                    <include>com/fasterxml/jackson/core/io/*</include>
                    <include>com/fasterxml/jackson/core/json/*Parser*</include>
                    <include>com/fasterxml/jackson/core/json/ByteSourceJsonBootstrapper*</include>
                    <include>com/fasterxml/jackson/core/util/*</include>
                  </includes>
                </filter>
                <!-- Kept whole, since these load classes by name or from native code. -->
                <filter><artifact>dev.joingate:*</artifact><includes><include>**</include></includes></filter>
                <filter><artifact>io.netty:*</artifact><includes><include>**</include></includes></filter>
                <filter><artifact>io.grpc:*</artifact><includes><include>**</include></includes></filter>
                <filter><artifact>com.google.protobuf:*</artifact><includes><include>**</include></includes></filter>
                <filter><artifact>com.google.code.gson:*</artifact><includes><include>**</include></includes></filter>
                <filter><artifact>io.micrometer:*</artifact><includes><include>**</include></includes></filter>
                <filter><artifact>io.prometheus:*</artifact><includes><include>**</include></includes></filter>
                <filter><artifact>org.slf4j:*</artifact><includes><include>**</include></includes></filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>dev.joingate.cli.Main</mainClass>
                  <manifestEntries>
                    <Implementation-Version>${project.version}</Implementation-Version>
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>distribution</id>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <!-- An earlier build's runtime and packages would not match this jar. -->
                <delete dir="${project.build.directory}/joingate/runtime"/>
                <delete dir="${project.build.directory}/joingate/share"/>
                <delete>
                  <fileset dir="${project.build.directory}" includes="joingate/lib/*.jsa joingate?*.*"/>
                </delete>
                <copy todir="${project.build.directory}/joingate" overwrite="true">
                  <fileset dir="${project.basedir}/dist" includes="bin/ etc/ lib/"/>
                </copy>
                <!-- Netty would unpack these into /tmp, which may be read-only or noexec. -->
                <unzip src="${project.build.directory}/joingate/lib/joingate.jar"
                       dest="${project.build.directory}/joingate/lib/native">
                  <patternset includes="META-INF/native/*.so"/>
                  <mapper type="flatten"/>
                </unzip>
                <chmod dir="${project.build.directory}/joingate/bin" includes="*" perm="755"/>
                <!-- For the scripts that run the fixture outside Maven. -->
                <pathconvert property="fixture" refid="maven.test.classpath"/>
                <echo file="${project.build.directory}/fixture.classpath" message="${fixture}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- The optimising compiler stays on: these tests make keys and TLS handshakes. -->
          <argLine>-XX:+UseSerialGC</argLine>
          <systemPropertyVariables>
            <joingate.module>${project.basedir}</joingate.module>
            <joingate.version>${project.version}</joingate.version>
            <joingate.packages>${packages.built}</joingate.packages>
          </systemPropertyVariables>
          <!-- Without these Testcontainers pulls images of its own, and looks for a bridge. -->
          <environmentVariables>
            <TESTCONTAINERS_HOST_OVERRIDE>127.0.0.1</TESTCONTAINERS_HOST_OVERRIDE>
            <TESTCONTAINERS_RYUK_DISABLED>true</TESTCONTAINERS_RYUK_DISABLED>
            <TESTCONTAINERS_CHECKS_DISABLE>true</TESTCONTAINERS_CHECKS_DISABLE>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <excludedGroups>kubeadm</excludedGroups>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The runtime and the packages. With -Dquick the launcher uses the machine's Java. -->
    <profile>
      <id>packages</id>
      <activation>
        <os><name>Linux</name></os>
        <property><name>!quick</name></property>
      </activation>
      <properties>
        <packages.built>true</packages.built>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <executions>
              <execution>
                <id>packages</id>
                <phase>package</phase>
                <goals><goal>run</goal></goals>
                <configuration>
                  <target>
                    <java classname="dev.joingate.packaging.Packager" classpathref="maven.test.classpath"
                          jvm="${java.home}/bin/java" fork="true" failonerror="true" logError="true">
                      <jvmarg line="-XX:+UseSerialGC --enable-native-access=ALL-UNNAMED"/>
                      <sysproperty key="sun.misc.unsafe.memory.access" value="allow"/>
                      <arg file="${project.basedir}"/>
                      <arg value="${project.version}"/>
                    </java>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- For .ci/run: real kubeadm needs root, and fills the machine, so it runs alone. -->
    <profile>
      <id>kubeadm</id>
      <activation>
        <property><name>kubeadm</name></property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>kubeadm</id>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
                <configuration>
                  <groups>kubeadm</groups>
                  <failIfNoTests>true</failIfNoTests>
                  <summaryFile>${project.build.directory}/failsafe-reports/kubeadm-summary.xml</summaryFile>
                  <forkCount>1</forkCount>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- For .ci/run: the image's test gets a dockerd of its own, and may not be skipped. -->
    <profile>
      <id>private-docker</id>
      <activation>
        <property><name>private-docker</name></property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>default</id>
                <configuration>
                  <excludes>
                    <exclude>**/PackagesIT.java</exclude>
                    <exclude>**/*$*</exclude>
                  </excludes>
                </configuration>
              </execution>
              <!-- It has no network, so it comes after the tests that install etcd and Kubernetes. -->
              <execution>
                <id>private-docker</id>
                <goals><goal>integration-test</goal></goals>
                <configuration>
                  <test>PackagesIT</test>
                  <failIfNoSpecifiedTests>true</failIfNoSpecifiedTests>
                  <jvm>${maven.multiModuleProjectDirectory}/.ci/bin/java</jvm>
                  <environmentVariables>
                    <REAL_JAVA>${java.home}/bin/java</REAL_JAVA>
                  </environmentVariables>
                  <systemPropertyVariables>
                    <joingate.docker.required>true</joingate.docker.required>
                    <joingate.packages>true</joingate.packages>
                  </systemPropertyVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
