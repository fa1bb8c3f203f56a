// SPDX-License-Identifier: MIT
// Contracts for tests, each with one habit that real ones have and wallets trip over.
pragma solidity ^0.8.26;

contract OddToken {
    // The order is that of KINDS in test/support/odd-tokens.ts.
    enum Kind { Plain, Usdt, ReturnsFalse, FeeOnTransfer, NoDecimals, Reverts, NoLogs, TakesMore }

    address private constant COLLECTOR = address(0xFEE);
    Kind private immutable kind;
    uint8 private immutable places;
    string private reason;
    string public name;
    string public symbol;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    constructor(Kind kind_, string memory name_, string memory symbol_, uint8 decimals_, string memory reason_) {
        (kind, name, symbol, places, reason) = (kind_, name_, symbol_, decimals_, reason_);
    }

    function decimals() external view returns (uint8) {
        require(kind != Kind.NoDecimals);
        return places;
    }

    function mint(address to, uint256 amount) external {
        totalSupply += amount;
        balanceOf[to] += amount;
        emit Transfer(address(0), to, amount);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        require(kind != Kind.Reverts, reason);
        if (kind == Kind.ReturnsFalse) return false;
        if (kind == Kind.Usdt) require(amount == 0 || allowance[msg.sender][spender] == 0);
        allowance[msg.sender][spender] = amount;
        if (kind != Kind.NoLogs) emit Approval(msg.sender, spender, amount);
        return succeed();
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return kind != Kind.ReturnsFalse && send(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        if (kind == Kind.ReturnsFalse) return false;
        require(allowance[from][msg.sender] >= amount, "allowance too low");
        allowance[from][msg.sender] -= amount;
        return send(from, to, amount);
    }

    function send(address from, address to, uint256 amount) private returns (bool) {
        require(kind != Kind.Reverts, reason);
        uint256 fee = kind == Kind.FeeOnTransfer ? amount / 50 : 0;
        move(from, to, amount - fee);
        if (kind == Kind.FeeOnTransfer) move(from, COLLECTOR, fee);
        if (kind == Kind.TakesMore) move(from, COLLECTOR, amount / 10);
        return succeed();
    }

    function move(address from, address to, uint256 amount) private {
        require(balanceOf[from] >= amount, "balance too low");
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        if (kind != Kind.NoLogs) emit Transfer(from, to, amount);
    }

    function succeed() private view returns (bool) {
        if (kind == Kind.Usdt) {
            assembly { return(0, 0) }
        }
        return true;
    }
}

contract MoodyRecipient {
    // Tests write this slot directly, so that it can change while mining is paused.
    bool private isReverting;

    receive() external payable {
        require(!isReverting, "not accepting ETH");
    }
}
