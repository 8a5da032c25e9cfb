//! Sends OSC over loopback to a window that was started with `--osc 0`.

use std::net::UdpSocket;

use rosc::{OscMessage, OscMidiMessage, OscPacket, OscType};

use crate::desktop::Window;

pub struct Osc(UdpSocket);

pub fn message(address: &str, arguments: impl IntoIterator<Item = impl Into<OscType>>) -> OscPacket {
    OscPacket::Message(OscMessage {
        addr: address.into(),
        args: arguments.into_iter().map(Into::into).collect(),
    })
}

impl Osc {
    pub fn to(window: &Window) -> Self {
        const NEWS: &str = "listening for OSC on ";
        window.prints(NEWS);
        let log = window.log();
        let address = log.split(NEWS).nth(1).unwrap().lines().next().unwrap();
        assert!(address.starts_with("127.0.0.1:"), "{address}");
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.connect(address).unwrap();
        Self(socket)
    }

    pub fn send_bytes(&self, bytes: &[u8]) {
        self.0.send(bytes).unwrap();
    }

    pub fn send_packet(&self, packet: &OscPacket) {
        self.send_bytes(&rosc::encoder::encode(packet).unwrap());
    }

    pub fn send(&self, address: &str, arguments: impl IntoIterator<Item = impl Into<OscType>>) {
        self.send_packet(&message(address, arguments));
    }

    pub fn midi(&self, [status, data1, data2]: [u8; 3]) {
        self.send("/midi", [OscMidiMessage { port: 0, status, data1, data2 }]);
    }
}
