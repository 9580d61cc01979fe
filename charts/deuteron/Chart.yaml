apiVersion: v2
name: deuteron
description: A drop-in replacement for the OpenStack Neutron server and VPNaaS
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
