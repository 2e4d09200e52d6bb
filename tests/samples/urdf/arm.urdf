<?xml version="1.0" encoding="UTF-8"?>
<robot name="bench_arm">
  <link name="base">
    <inertial><mass value="2.4"/></inertial>
    <visual><geometry><cylinder radius="0.061" length="0.115"/></geometry></visual>
  </link>
  <link name="shoulder">
    <inertial><mass value="1.35"/></inertial>
    <visual><geometry><cylinder radius="0.052" length="0.149"/></geometry></visual>
  </link>
  <link name="upper_arm">
    <inertial><mass value="0.92"/></inertial>
    <visual><geometry><cylinder radius="0.043" length="0.183"/></geometry></visual>
  </link>
  <link name="forearm">
    <inertial><mass value="0.58"/></inertial>
    <visual><geometry><cylinder radius="0.034" length="0.217"/></geometry></visual>
  </link>
  <link name="gripper">
    <inertial><mass value="0.21"/></inertial>
    <visual><geometry><cylinder radius="0.025" length="0.251"/></geometry></visual>
  </link>
  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="shoulder"/>
    <origin xyz="0 0 0.120"/>
    <limit lower="-1.20" upper="1.40" effort="40" velocity="0.8"/>
  </joint>
  <joint name="lift" type="revolute">
    <parent link="shoulder"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.154"/>
    <limit lower="-1.51" upper="1.67" effort="33" velocity="1.1"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.188"/>
    <limit lower="-1.82" upper="1.94" effort="26" velocity="1.4"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/>
    <child link="gripper"/>
    <origin xyz="0 0 0.222"/>
    <limit lower="-2.13" upper="2.21" effort="19" velocity="1.7"/>
  </joint>
</robot>
