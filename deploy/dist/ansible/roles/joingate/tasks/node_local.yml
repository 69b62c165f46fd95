---
- name: Look for Kubespray's nginx
  ansible.builtin.stat:
    path: /etc/kubernetes/manifests/nginx-proxy.yml
  register: joingate_nginx

- name: Check what the pod needs
  ansible.builtin.assert:
    that:
      - (joingate_image_file | length > 0) != (joingate_image_name | length > 0)
      - joingate_replace_nginx | bool or not joingate_nginx.stat.exists
    fail_msg: >-
      Set either joingate_image_file or joingate_image_name. Where Kubespray's nginx holds the port, also set
      loadbalancer_apiserver_type: joingate for Kubespray, and then joingate_replace_nginx: true.
    quiet: true

- name: Print the pod, which checks its configuration
  ansible.builtin.command:
    argv: >-
      {{ ['joingate', 'manifest', 'node-local', '--distribution', joingate_distribution]
      + ['--server', joingate_server_addresses | join(',')]
      + ['--set', 'admin.bind = ' ~ joingate_admin_bind | to_json]
      + (['--image', joingate_image_name] if joingate_image_name else [])
      + (['--set', joingate_node_local_settings] if joingate_node_local_settings else []) }}
  register: joingate_pod
  changed_when: false

# kubelet stops the old pod even if the new image is missing, so this comes first.
- name: Give containerd the image
  when: joingate_image_file | length > 0
  block:
    - name: List containerd's images
      ansible.builtin.command: ctr -n k8s.io images list --quiet
      register: joingate_images
      changed_when: false

    - name: Copy the image
      ansible.builtin.copy:
        src: "{{ joingate_image_file }}"
        dest: /var/cache/joingate-image.tar
        mode: "0644"

    - name: Import the image
      ansible.builtin.command: ctr -n k8s.io images import /var/cache/joingate-image.tar
      when: (joingate_pod.stdout | from_yaml).spec.containers[0].image not in joingate_images.stdout_lines | map('basename')
      changed_when: true

- name: Create the folder of static pods, or leave its mode alone # noqa: risky-file-permissions
  ansible.builtin.file:
    path: /etc/kubernetes/manifests
    state: directory

- name: Note when the old pod started, if there is one
  ansible.builtin.uri:
    url: http://{{ joingate_admin_bind }}/metrics
    return_content: true
    use_proxy: false
  register: joingate_old_pod
  failed_when: false

- name: Install the pod
  ansible.builtin.copy:
    content: "{{ joingate_pod.stdout }}\n"
    dest: /etc/kubernetes/manifests/joingate-local.yaml
    mode: "0600"
  register: joingate_manifest

- name: Remove Kubespray's nginx
  ansible.builtin.file:
    path: /etc/kubernetes/manifests/nginx-proxy.yml
    state: absent
  when: joingate_replace_nginx | bool

- name: See whether kubelet runs yet
  ansible.builtin.systemd:
    name: kubelet
  register: joingate_kubelet

# The worker has no other way to the API, so a pod that does not start must not reach the next one.
- name: Wait until the new pod is ready
  ansible.builtin.uri:
    url: http://{{ joingate_admin_bind }}/metrics
    return_content: true
    use_proxy: false
  vars:
    joingate_started: "(?m)^joingate_start_time_seconds .*"
  register: joingate_new_pod
  until:
    - joingate_new_pod.content | default('') is search('(?m)^joingate_ready 1')
    - >-
      joingate_manifest is not changed
      or joingate_new_pod.content | regex_search(joingate_started) != joingate_old_pod.content | default('') | regex_search(joingate_started)
  retries: 60
  delay: 3
  when: joingate_kubelet.status.ActiveState == 'active'
